import { Engine } from "../../runtime/engine.js";
import type { RuntimeOptions } from "../../runtime/options.js";
import { Runtime } from "../../runtime/runtime.js";
import { openDatabase } from "../../store/open.js";
import { variable } from "../../workflow/env.js";
import { databasePath, locate, nameOfDatabase, SANDBOX_DATABASE, slackVariables } from "../environment.js";
import { print, type Shell } from "../shell.js";

interface VisitOptions {
  sandbox?: boolean;
  /** For workflows' own code, which may have work to do before the first start, and so gets a new database if need be. */
  installed?: Pick<RuntimeOptions, "workflows" | "settings">;
}

/** Works on the database beside the server, if one is running. Nothing is driven here: the server notices changes. */
export async function visit<T>(
  shell: Shell,
  { sandbox, installed }: VisitOptions,
  work: (runtime: Runtime, engine: Engine) => Promise<T>,
): Promise<T> {
  const { cwd, env, stderr } = shell;
  const { path, rehearsal } = databaseOf(shell, sandbox);
  const db = await openDatabase(locate(cwd, path), "visitor", { create: installed !== undefined });
  const engine = new Engine(db, { workflows: [], ...installed, rehearsal });
  const runtime = new Runtime(engine);
  if (!sandbox && slackVariables(env).length === 0) {
    print(
      stderr,
      rehearsal
        ? `Using the sandbox's ${path}.`
        : `Using ${nameOfDatabase(path)}. For the sandbox's runs, add --sandbox.`,
    );
  }
  try {
    return await work(runtime, engine);
  } finally {
    await runtime.close({ grace: 0 });
  }
}

/** The database that a command means: the sandbox's, unless something says that there is a real one. */
export function databaseOf({ env }: Shell, sandbox = false): { path: string; rehearsal: boolean } {
  const rehearsal = sandbox || (variable(env, "DATABASE_URL") === undefined && slackVariables(env).length === 0);
  return { path: rehearsal ? SANDBOX_DATABASE : databasePath(env), rehearsal };
}

/** For the audit trail. */
export function operator({ env }: Shell): string {
  return `cli:${env.USER ?? env.USERNAME ?? "unknown"}`;
}
