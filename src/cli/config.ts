import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import type { RuntimeLimits } from "../runtime/limits/settings.js";
import type { Prices } from "../runtime/options.js";
import type { SlackSettings } from "../slack/settings.js";
import { variable } from "../workflow/env.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { suggest } from "../workflow/near-miss.js";
import { type ConfigFile, parseConfigFile } from "./config-file.js";
import { ConfigSchema } from "./config-schema.js";
import { checkOwnSettings } from "./own-settings.js";
import type { Shell } from "./shell.js";
import { readTextFile } from "./text-file.js";

const DEFAULT_FILE = "countersign.yml";

const MISNAMED = ["countersign.yaml", "countersign.yml.txt", "Countersign.yml"];

export interface Config {
  settings: SlackSettings;
  prices: Prices;
  limits?: Partial<RuntimeLimits>;
  isEnabled(workflow: string): boolean;
  /** Throws if the file configures a workflow that is not among these. */
  checkWorkflowNames(known: readonly string[]): void;
  /** Throws if the workflow's own keys, which cannot be known until it is loaded, are not as it declares them. */
  checkOwnSettings(graph: Graph): void;
}

export function loadConfig({ cwd, env }: Pick<Shell, "cwd" | "env">): Config {
  const named = variable(env, "COUNTERSIGN_CONFIG");
  const text = readTextFile(cwd, named ?? DEFAULT_FILE);
  if (text === undefined && named) {
    throw new CountersignError("config", `COUNTERSIGN_CONFIG names ${named}, which does not exist.`);
  }
  // To pass over it would be to run without its approvers.
  const misnamed = text === undefined && MISNAMED.find((name) => existsSync(resolve(cwd, name)));
  if (misnamed)
    throw new CountersignError("config", `Rename ${misnamed} to ${DEFAULT_FILE}, or name it in COUNTERSIGN_CONFIG.`);
  return parseConfig(named ?? DEFAULT_FILE, text ?? "");
}

export function parseConfig(name: string, text: string): Config {
  const file = parseConfigFile(name, text);
  const { data, error } = ConfigSchema.safeParse(file.value);
  if (error) throw explain(file, error.issues);
  const { prices, limits, ...settings } = data;
  return {
    settings,
    prices,
    limits,
    isEnabled: (workflow) => settings.workflows[workflow]?.enabled ?? true,
    checkOwnSettings: (graph) => checkOwnSettings(file, graph, settings.workflows[graph.name]),
    checkWorkflowNames(known) {
      const stray = Object.keys(settings.workflows).find((workflow) => !known.includes(workflow));
      if (stray === undefined) return;
      throw file.faultAt(["workflows", stray], `workflows.${stray} is not a workflow here. ${suggest(stray, known)}`);
    },
  };
}

function explain({ value, faultAt }: ConfigFile, issues: z.core.$ZodIssue[]): CountersignError {
  // A misspelt key also leaves the right one missing, which is the lesser news.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const path = [...issue.path, key];
    return faultAt(path, `${z.core.toDotPath(path)} is not a setting. ${suggest(key, issue.message.split(", "))}`);
  }
  // One person where a list belongs has no index in the file.
  const found = issue.path.reduce<unknown>(
    (within, key) => (typeof within === "object" ? Object(within)[key] : within),
    value,
  );
  const instead =
    found === null || found === undefined ? "but it has no value" : `not ${JSON.stringify(found).slice(0, 80)}`;
  return faultAt(issue.path, `${z.core.toDotPath(issue.path) || "The file"} must be ${issue.message}, ${instead}.`);
}
