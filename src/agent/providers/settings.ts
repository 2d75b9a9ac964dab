import { z } from "zod";
import { CheckedLater, Flag, type OptionSchemas } from "../../workflow/arguments.js";
import { DAY, type Duration, milliseconds } from "../../workflow/duration.js";
import { type Env, variable } from "../../workflow/env.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Endpoint } from "./endpoint.js";

export interface CallOptions {
  /** For one whole answer. Default: `MODEL_TIMEOUT`, or 3 minutes. */
  timeout?: Duration;
  /** Turn it off for a server that cannot stream. Default: `MODEL_STREAM`, or on. */
  stream?: boolean;
}

export const CALL_OPTIONS: OptionSchemas<CallOptions> = { timeout: CheckedLater, stream: Flag.optional() };

/** The client insists on a key, and local servers ignore it. */
export const NO_KEY = "none";
const LONGEST_TIMEOUT = DAY;

export function missing(what: string): never {
  throw new CountersignError("no-model", `The model is not set up. Set ${what}.`);
}

export function checkedUrl(url: string, setting: string): string {
  const valid = z.url({ protocol: /^https?$/ }).safeParse(url).success && !new URL(url).username;
  return valid ? url.replace(/\/$/, "") : invalid(setting, "an http or https address, with no user name in it");
}

export function checkedKey(key: string, setting: string): string {
  return /^[!-~]+$/.test(key) ? key : invalid(setting, "one word of printable ASCII characters");
}

export function callSettings({ timeout, stream }: CallOptions, env: Env): Pick<Endpoint, "timeoutMs" | "stream"> {
  const streams = z.stringbool().safeParse(variable(env, "MODEL_STREAM") ?? "true");
  return {
    timeoutMs: checkedTimeout(timeout ?? variable(env, "MODEL_TIMEOUT") ?? "3m"),
    stream: stream ?? streams.data ?? invalid("MODEL_STREAM", "true or false"),
  };
}

function checkedTimeout(timeout: number | string): number {
  try {
    return Math.ceil(z.number().positive().max(LONGEST_TIMEOUT).parse(milliseconds(timeout)));
  } catch {
    return invalid("MODEL_TIMEOUT (or the model's timeout)", "a duration such as 90s or 5m, of at most a day");
  }
}

function invalid(setting: string, expected: string): never {
  throw new CountersignError("bad-model-setting", `${setting} must be ${expected}.`);
}
