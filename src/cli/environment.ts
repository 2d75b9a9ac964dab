import { resolve } from "node:path";
import { checkedKey, checkedUrl } from "../agent/providers/settings.js";
import type { Address } from "../http/server.js";
import type { Credentials } from "../slack/connection.js";
import { isLocation, isPostgres } from "../store/open.js";
import { type Env, variable } from "../workflow/env.js";
import { CountersignError } from "../workflow/errors.js";

export const LOOPBACK = "127.0.0.1";
export const SANDBOX_DATABASE = "data/sandbox.db";
export const SANDBOX_CHAT = "data/sandbox-chat.db";

export function slackVariables(env: Env): string[] {
  return Object.keys(env).filter((name) => name.startsWith("SLACK_") && variable(env, name));
}

/** Nothing if Slack is not mentioned at all. A half-made set-up is an error, so it never ends in the sandbox. */
export function slackCredentials(env: Env): Credentials | undefined {
  const given = slackVariables(env);
  if (given.length === 0) return undefined;
  const botToken = secretIn(env, "SLACK_BOT_TOKEN");
  const appToken = secretIn(env, "SLACK_APP_TOKEN");
  const signingSecret = secretIn(env, "SLACK_SIGNING_SECRET");
  const url = variable(env, "SLACK_API_URL");
  const way = appToken ? { appToken } : signingSecret && { signingSecret };
  if (botToken && way) return { botToken, ...way, apiUrl: url && `${checkedUrl(url, "SLACK_API_URL")}/` };
  const missing = [
    ...(botToken ? [] : ["SLACK_BOT_TOKEN"]),
    ...(way ? [] : ["SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP mode)"]),
  ];
  throw badVariable(
    `Slack is only partly set up (${given.join(", ")}). Set ${missing.join(", and ")}, or try the sandbox with: countersign start --sandbox`,
  );
}

function secretIn(env: Env, name: string): string | undefined {
  const secret = variable(env, name);
  return secret && checkedKey(secret, name);
}

/** Only HTTP mode has to be reached from outside. */
export function addressFor(env: Env, credentials: Credentials): Address {
  const host = variable(env, "HOST") ?? ("signingSecret" in credentials ? "0.0.0.0" : LOOPBACK);
  return { host, port: portOf(env) };
}

export function portOf(env: Env): number {
  const port = variable(env, "PORT") ?? "3000";
  if (/^\d+$/.test(port) && Number(port) <= 65_535) return Number(port);
  throw badVariable(`PORT must be a number from 0 to 65535, not "${port}".`);
}

/** A SQLite file's path, or a PostgreSQL address. */
export function databasePath(env: Env): string {
  const location = variable(env, "DATABASE_URL") ?? "data/countersign.db";
  if (isLocation(location) && location !== ":memory:") return location;
  // It is never repeated, since it may hold a password.
  throw badVariable(
    "DATABASE_URL must be the path of a SQLite file, such as data/countersign.db, or begin with postgres://. Leave out quotes and ~.",
  );
}

/** As `openDatabase` takes it. */
export function locate(cwd: string, location: string): string {
  return isPostgres(location) ? location : resolve(cwd, location);
}

/** For people and logs: an address may hold a password. */
export function nameOfDatabase(location: string): string {
  return isPostgres(location) ? "the PostgreSQL database" : location;
}

export function badVariable(message: string): CountersignError {
  return new CountersignError("bad-variable", message);
}
