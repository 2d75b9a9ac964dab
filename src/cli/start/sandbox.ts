import { resolve } from "node:path";
import express from "express";
import { routes } from "../../http/routes.js";
import { serve } from "../../http/server.js";
import { loopbackGuard } from "../../sandbox/loopback-guard.js";
import { startSlackStandIn } from "../../sandbox/slack/index.js";
import type { SlackApp } from "../../slack/app.js";
import { commandsFor, type Installed } from "../../slack/commands.js";
import { type Manifest, manifestFor } from "../../slack/manifest.js";
import { LOOPBACK, portOf, SANDBOX_CHAT, SANDBOX_DATABASE } from "../environment.js";
import { rehearsalModel } from "../rehearsal-model.js";
import { print } from "../shell.js";
import { loadWorkflows } from "../workflows.js";
import { type Launch, launchApp, lockDatabase } from "./launch.js";
import { reloadOnSave } from "./reload.js";
import { castSamples } from "./sample-cast.js";

/** The real app, against a local Slack. Anyone at its page can be anyone, so it touches nothing real. */
export async function startSandbox(launch: Launch): Promise<void> {
  const { shell, config, log, lifetime } = launch;
  const address = { host: LOOPBACK, port: portOf(shell.env) };
  const db = lockDatabase(launch, SANDBOX_DATABASE);

  let app: SlackApp | undefined;
  const site = express().use(
    loopbackGuard,
    routes(() => app),
  );
  const { url, close } = await serve(address, site);
  lifetime.defer(close);
  log.info({ url, database: SANDBOX_DATABASE }, "Listening");

  const manifestOf = (workflows: Installed[]): Manifest =>
    manifestFor(commandsFor(workflows, config.settings.workflows));
  const workflows = await loadWorkflows(shell.cwd, config);
  const { model, label, close: closeModel } = await rehearsalModel(shell.env);
  lifetime.defer(closeModel);
  const slack = await startSlackStandIn({
    manifest: manifestOf(workflows),
    stateFile: resolve(shell.cwd, SANDBOX_CHAT),
  });
  lifetime.defer(slack.close);
  const cast = castSamples(slack, config.settings);

  const credentials = { botToken: slack.botToken, appToken: slack.appToken, apiUrl: slack.apiUrl };
  const started = await launchApp(launch, { db, credentials, workflows, model, label, rehearsal: true });
  await reloadOnSave(launch, async () => {
    const next = await loadWorkflows(shell.cwd, config);
    const manifest = manifestOf(next);
    await started.replaceWorkflows(next);
    slack.setManifest(manifest);
    log.info({ workflows: next.map(({ graph }) => graph.name) }, "Reloaded");
  });
  app = started;

  log.info({ mode: "sandbox", workflows: workflows.map(({ graph }) => graph.name) }, "Ready");
  const notes = ["Slack and its people are samples, and nothing is posted anywhere else.", label ?? [], cast].flat();
  print(shell.stderr, "", `  The Countersign sandbox is open at  ${url}`, "", ...notes.map((note) => `  ${note}`), "");
}
