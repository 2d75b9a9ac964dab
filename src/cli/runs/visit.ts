import { resolve } from "node:path";
import { variable } from "../../agent/providers/settings.js";
import { Engine } from "../../runtime/engine.js";
import { Runtime } from "../../runtime/runtime.js";
import { openSqlite } from "../../store/sqlite.js";
import { databasePath, SANDBOX_DATABASE, slackVariables } from "../environment.js";
import { print, type Shell } from "../shell.js";

/** Works on the database beside the server, if one is running. Nothing is driven here: the server notices changes. */
export async function visit<T>(
  { cwd, env, stderr }: Shell,
  { sandbox }: { sandbox?: boolean },
  work: (runtime: Runtime, engine: Engine) => Promise<T>,
): Promise<T> {
  const isNamed = variable(env, "DATABASE_URL") !== undefined;
  const hasSlack = slackVariables(env).length > 0;
  const path = sandbox || !(isNamed || hasSlack) ? SANDBOX_DATABASE : databasePath(env);
  const engine = new Engine(openSqlite(resolve(cwd, path), "visitor"), { workflows: [] });
  const runtime = new Runtime(engine);
  if (!sandbox && !hasSlack) {
    print(stderr, isNamed ? `Using ${path}. For the sandbox's runs, add --sandbox.` : `Using the sandbox's ${path}.`);
  }
  try {
    return await work(runtime, engine);
  } finally {
    await runtime.close({ grace: 0 });
  }
}
