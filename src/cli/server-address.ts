import { checkedUrl } from "../agent/providers/settings.js";
import { type Env, variable } from "../workflow/env.js";
import { badVariable, LOOPBACK, portOf } from "./environment.js";

/** Where a command finds the running server, and its token for it. */
export function serverAddress(env: Env): { url: string; token: string } {
  const token = variable(env, "COUNTERSIGN_TOKEN");
  if (!token || !/^[\w-]+$/.test(token))
    throw badVariable("Set COUNTERSIGN_TOKEN to a token. To make one: countersign tokens create NAME");
  const url = variable(env, "COUNTERSIGN_URL");
  return { token, url: url ? checkedUrl(url, "COUNTERSIGN_URL") : `http://${LOOPBACK}:${portOf(env)}` };
}
