import { modelFromEnv } from "../../agent/providers/from-env.js";
import { routes } from "../../http/routes.js";
import { serve } from "../../http/server.js";
import type { SlackApp } from "../../slack/app.js";
import type { Credentials } from "../../slack/connection.js";
import { addressFor, databasePath, nameOfDatabase } from "../environment.js";
import { requireSetup, setupChecks } from "../setup-checks.js";
import { loadWorkflows } from "../workflows.js";
import { type Launch, launchApp, lockDatabase } from "./launch.js";

/** The app in a real workspace, with a real model. */
export async function startLive(launch: Launch, credentials: Credentials): Promise<void> {
  const { shell, config, log, lifetime } = launch;
  const model = modelFromEnv(shell.env);
  const address = addressFor(shell.env, credentials);
  const database = databasePath(shell.env);
  const db = await lockDatabase(launch, database);

  let app: SlackApp | undefined;
  const { url, close } = await serve(
    address,
    routes(() => app),
  );
  lifetime.defer(close);
  log.info({ url, database: nameOfDatabase(database) }, "Listening");

  const workflows = await loadWorkflows(shell.cwd, config);
  await requireSetup(setupChecks(workflows, config, shell.env));
  app = await launchApp(launch, { db, credentials, workflows, model });
  const mode = app.requestListener ? "HTTP mode" : "Socket Mode";
  log.info({ mode, workflows: workflows.map(({ graph }) => graph.name) }, "Ready");

  // Otherwise the first to find out is a reviewer whose click does not count. If Slack does not answer, doctor can ask.
  const { compareScopes } = await import("../../slack/scopes.js");
  const scopes = await compareScopes(app.desk.api, app.desk.commands).catch(() => undefined);
  if (scopes?.problem) log.warn({}, scopes.problem);
}
