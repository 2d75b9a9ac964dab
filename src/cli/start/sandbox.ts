import { resolve } from "node:path";
import express, { type Router } from "express";
import { routes } from "../../http/routes.js";
import { serve } from "../../http/server.js";
import { loopbackGuard } from "../../sandbox/loopback-guard.js";
import { sandboxPage } from "../../sandbox/sandbox-page.js";
import { startSlackStandIn } from "../../sandbox/slack/index.js";
import type { SlackApp } from "../../slack/app.js";
import { commandsFor } from "../../slack/commands.js";
import { manifestFor } from "../../slack/manifest.js";
import type { Database } from "../../store/database.js";
import { LOOPBACK, portOf, SANDBOX_CHAT, SANDBOX_DATABASE } from "../environment.js";
import { rehearsalModel } from "../rehearsal-model.js";
import { print } from "../shell.js";
import { loadWorkflows } from "../workflows.js";
import { consoleToken } from "./console-token.js";
import { firstSteps } from "./hints.js";
import { type Launch, launchApp, lockDatabase } from "./launch.js";
import { reloadOnSave } from "./reload.js";
import { lendApprovers } from "./sample-approvers.js";
import { castSamples } from "./sample-cast.js";

interface Sandbox {
  app: SlackApp;
  page: Router;
  /** What differs from the real thing. */
  notes: string[];
}

/** The real app, against a local Slack. Anyone at its page can be anyone, so it touches nothing real. */
export async function startSandbox(launch: Launch): Promise<void> {
  const { shell, log, lifetime } = launch;
  const address = { host: LOOPBACK, port: portOf(shell.env) };
  const db = await lockDatabase(launch, SANDBOX_DATABASE);

  let app: SlackApp | undefined;
  const health = routes(() => app);
  const site = express().use(loopbackGuard, health);
  const { url, close } = await serve(address, site);
  lifetime.defer(close);
  log.info({ url, database: SANDBOX_DATABASE }, "Listening");

  const opening = openSandbox(launch, db);
  // A page left open across a restart is kept waiting, since a browser does not reconnect after an error.
  site.use(async (request, response, next) => (await opening).page(request, response, next));
  const sandbox = await opening;
  app = sandbox.app;
  log.info({ mode: "sandbox", workflows: [...app.engine.graphs.keys()] }, "Ready");
  const lines = [`The Countersign sandbox is open at  ${url}`, "", ...sandbox.notes];
  print(shell.stderr, "", ...lines.map((line) => line && `  ${line}`), "");
}

async function openSandbox(launch: Launch, db: Database): Promise<Sandbox> {
  const { shell, config, log, lifetime } = launch;
  const { settings } = config;
  const workflows = await loadWorkflows(shell.cwd, config);
  const commands = commandsFor(workflows, settings.workflows);
  const { model, label, close: closeModel } = await rehearsalModel(shell.env);
  lifetime.defer(closeModel);
  const stateFile = resolve(shell.cwd, SANDBOX_CHAT);
  const slack = await startSlackStandIn({ manifest: manifestFor(commands), stateFile });
  lifetime.defer(slack.close);
  const cast = castSamples(slack, settings);
  const lent = lendApprovers(commands, settings);

  const credentials = { botToken: slack.botToken, appToken: slack.appToken, apiUrl: slack.apiUrl };
  const app = await launchApp(launch, {
    db,
    credentials,
    workflows,
    model,
    label,
    rehearsal: true,
    defaultChannel: "C0GENERAL",
    linkTo: (place, thread) => `/#${new URLSearchParams({ place, thread })}`,
  });
  await reloadOnSave(launch, async () => {
    const saved = await loadWorkflows(shell.cwd, config);
    await app.replaceWorkflows(saved);
    for (const note of lendApprovers(app.desk.commands, app.desk.settings)) log.info({}, note);
    slack.setManifest(manifestFor(app.desk.commands));
    log.info({ workflows: [...app.engine.graphs.keys()] }, "Reloaded");
  });

  const page = sandboxPage({ slack, hints: [...firstSteps(commands, settings), ...lent] });
  const token = consoleToken(app.engine);
  // A POST, since a browser names the origin of each, which the page's guard then checks.
  page.post("/sandbox/console-token", async (_request, response) => response.json({ token: await token() }));
  const notes = ["Slack and its people are samples. Nothing reaches a real workspace.", label ?? [], cast, lent].flat();
  return { app, page, notes };
}
