import { statSync } from "node:fs";
import { resolve } from "node:path";
import { modelFromEnv } from "../../agent/providers/from-env.js";
import { commandsFor } from "../../slack/commands.js";
import { isShared } from "../../store/sqlite/inspect.js";
import type { Env } from "../../workflow/env.js";
import { FLAG, readArguments } from "../arguments.js";
import { loadConfig } from "../config.js";
import { examineDatabase } from "../doctor/database.js";
import { Examination, type Finding } from "../doctor/examination.js";
import { examineSlack, type Installation } from "../doctor/slack.js";
import { portOf } from "../environment.js";
import { createLog } from "../log.js";
import { setupChecks } from "../setup-checks.js";
import { type Command, print, printJson, type Shell } from "../shell.js";
import { loadWorkflows } from "../workflows.js";

export const doctor: Command = async (args, shell) => {
  const { json } = readArguments(args, { json: FLAG });
  const exam = new Examination((finding) => json || print(shell.stdout, lineFor(finding)));

  await examineEnvironment(exam, shell);
  const installation = await exam.attempt("configuration", () => examineConfiguration(exam, shell));
  if (!installation) exam.note("workflows", "skipped", "Their own checks need the configuration.");
  await examineSlack(exam, shell.env, installation);
  await exam.check("model", () => callModel(shell.env));
  await exam.attempt("database", () => examineDatabase(exam, shell));

  const { findings } = exam;
  const failures = findings.filter(({ status }) => status === "failed").length;
  if (json) printJson(shell.stdout, { ok: failures === 0, findings });
  else
    print(shell.stdout, "", failures === 0 ? "No check failed." : `${failures} of ${findings.length} checks failed.`);
  return failures === 0 ? 0 : 1;
};

function lineFor({ check, status, message }: Finding): string {
  return `${(status === "failed" ? "FAILED" : status).padEnd(8)} ${check}: ${message}`;
}

async function examineEnvironment(exam: Examination, shell: Shell): Promise<void> {
  await exam.attempt("environment", () => portOf(shell.env));
  await exam.attempt("environment", () => createLog(shell));
  const secrets = statSync(resolve(shell.cwd, ".env"), { throwIfNoEntry: false });
  if (secrets && isShared(secrets))
    exam.note("environment", "warning", "Other users can open .env. Run: chmod 600 .env");
}

async function examineConfiguration(exam: Examination, shell: Shell): Promise<Installation> {
  const config = loadConfig(shell);
  const workflows = await loadWorkflows(shell.cwd, config);
  const commands = commandsFor(workflows, config.settings.workflows);
  exam.note("configuration", "ok", `Workflows: ${workflows.map(({ graph }) => graph.name).join(", ") || "none"}.`);
  for (const { name, run } of setupChecks(workflows, config, shell.env)) await exam.check(name, run);
  return { settings: config.settings, workflows, commands };
}

async function callModel(env: Env): Promise<string> {
  const model = modelFromEnv(env);
  // A reasoning model may use up the tokens before its first word. That it answers at all is enough.
  await model.respond(
    {
      agent: "doctor",
      messages: [{ role: "user", content: "Say OK." }],
      tools: [],
      hostedTools: [],
      maxOutputTokens: 256,
    },
    { signal: new AbortController().signal, onText() {} },
  );
  return `${model.describe?.().name} answers.`;
}
