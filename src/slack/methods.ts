import type * as Web from "@slack/web-api";
import type { Allowance } from "./pace.js";

const perMinute = (calls: number): Allowance => ({ calls, perMs: 60_000 });
const HISTORY = ["channels:history", "groups:history", "im:history"] as const;
const CHANNELS = ["channels:read", "groups:read"] as const;

/** Every Web API method that the app calls. The manifest's scopes are derived from this table. */
export const METHODS = {
  "auth.test": { scopes: [], allowance: perMinute(100) },
  "chat.delete": { scopes: ["chat:write"], allowance: perMinute(50) },
  // Per channel, unlike the others.
  "chat.postMessage": { scopes: ["chat:write"], allowance: { calls: 3, perMs: 3000 } },
  "chat.postEphemeral": { scopes: ["chat:write"], allowance: perMinute(100) },
  "chat.update": { scopes: ["chat:write"], allowance: perMinute(50) },
  "conversations.history": { scopes: HISTORY, allowance: perMinute(50) },
  "conversations.info": { scopes: CHANNELS, allowance: perMinute(50) },
  "conversations.list": { scopes: CHANNELS, allowance: perMinute(20) },
  "conversations.members": { scopes: CHANNELS, allowance: perMinute(100) },
  "conversations.open": { scopes: ["im:write"], allowance: perMinute(50) },
  "conversations.replies": { scopes: HISTORY, allowance: perMinute(50) },
  "files.completeUploadExternal": { scopes: ["files:write"], allowance: perMinute(100) },
  "files.getUploadURLExternal": { scopes: ["files:write"], allowance: perMinute(100) },
  "files.info": { scopes: ["files:read"], allowance: perMinute(100) },
  "usergroups.list": { scopes: ["usergroups:read"], allowance: perMinute(20) },
  "usergroups.users.list": { scopes: ["usergroups:read"], allowance: perMinute(20) },
  "users.conversations": { scopes: CHANNELS, allowance: perMinute(50) },
  "users.list": { scopes: ["users:read"], allowance: perMinute(20) },
  "views.publish": { scopes: [], allowance: perMinute(100) },
  "users.info": { scopes: ["users:read"], allowance: perMinute(100) },
  "views.open": { scopes: [], allowance: perMinute(100) },
} as const satisfies Record<string, { scopes: readonly string[]; allowance: Allowance }>;

export type Method = keyof typeof METHODS;

/** The client's own function for a dotted method name, which knows its arguments and its result. */
type Endpoint<Name, Within = Web.WebClient> = Name extends `${infer Head}.${infer Rest}`
  ? Endpoint<Rest, Within[Head & keyof Within]>
  : Within[Name & keyof Within];

export type Arguments<M extends Method> = Endpoint<M> extends (args: infer Args) => unknown ? NonNullable<Args> : never;
export type Result<M extends Method> = Endpoint<M> extends (args: never) => Promise<infer R> ? R : never;
