import { z } from "zod";
import { check } from "../block-kit.js";
import { ApiError } from "../errors.js";
import { BOT_USER_ID } from "../identity.js";
import { scopesOf } from "../manifest.js";
import type { Tier } from "../rate-limits.js";
import type { Channel } from "../types.js";
import type { World } from "../world.js";

type Result = Record<string, unknown>;

export interface Method {
  tier: Tier;
  run(world: World, args: unknown): Result;
}

export function method<Args>(
  { tier, scope, args }: { tier: Tier; scope?: string; args: z.ZodType<Args> },
  run: (world: World, args: Args) => Result,
): Method {
  return {
    tier,
    run(world, given) {
      if (scope) requireScope(world, scope);
      return run(world, check(args, given));
    },
  };
}

export function requireScope({ manifest }: World, needed: string): void {
  const scopes = scopesOf(manifest);
  if (!scopes.includes(needed)) throw new ApiError("missing_scope", { needed, provided: scopes.join(",") });
}

export function hasBot(channel: Channel): boolean {
  return channel.members.includes(BOT_USER_ID);
}

/** The app is not even told that a private conversation exists unless it is in it. */
export function isVisible(channel: Channel): boolean {
  return channel.type === "channel" || hasBot(channel);
}

export function visibleChannel({ workspace }: World, id: string): Channel {
  const channel = workspace.channels.get(id);
  if (!channel || !isVisible(channel)) throw new ApiError("channel_not_found");
  return channel;
}

export const paging = (defaultLimit: number, maxLimit = 1000) =>
  z.object({
    cursor: z.string().optional(),
    limit: z
      .int()
      .min(0)
      .default(0)
      .transform((limit) => Math.min(limit || defaultLimit, maxLimit)),
  });

/** A cursor names the next item, so a page is not shifted by what arrives in the meantime. */
export function pageOf<T>(
  all: T[],
  keyOf: (item: T) => string,
  { cursor, limit }: { cursor?: string; limit: number },
): { items: T[]; has_more: boolean; response_metadata: { next_cursor: string } } {
  const cursorOf = (item: T): string => btoa(`next:${keyOf(item)}`);
  const start = cursor ? all.findIndex((item) => cursorOf(item) === cursor) : 0;
  if (start < 0) throw new ApiError("invalid_cursor");
  const next = all[start + limit];
  return {
    items: all.slice(start, start + limit),
    has_more: next !== undefined,
    response_metadata: { next_cursor: next === undefined ? "" : cursorOf(next) },
  };
}
