import type { Clock } from "../../runtime/clock.js";

export type Tier = 2 | 3 | 4 | "high" | "posting";

const PER_MINUTE = { 2: 20, 3: 50, 4: 100, high: 600 };
const POST_EVERY_MS = 1000;
const POST_BURST = 5;

/** Takes one call from the allowance. Returns 0, or else the seconds to wait. */
export type RateLimiter = (method: string, tier: Tier, channel: string) => number;

export function rateLimiter(clock: Clock): RateLimiter {
  const recentCalls = new Map<string, number[]>();
  const postsPaidOffAt = new Map<string, number>();

  function takeCall(method: string, perMinute: number, now: number): number {
    const recent = (recentCalls.get(method) ?? []).filter((at) => at > now - 60_000);
    if (recent.length >= perMinute) return Math.min(...recent) + 60_000 - now;
    recentCalls.set(method, [...recent, now]);
    return 0;
  }

  function takePost(channel: string, now: number): number {
    const paidOffAt = Math.max(postsPaidOffAt.get(channel) ?? now, now) + POST_EVERY_MS;
    const wait = paidOffAt - now - POST_BURST * POST_EVERY_MS;
    if (wait > 0) return wait;
    postsPaidOffAt.set(channel, paidOffAt);
    return 0;
  }

  return (method, tier, channel) => {
    const now = clock.now();
    return Math.ceil((tier === "posting" ? takePost(channel, now) : takeCall(method, PER_MINUTE[tier], now)) / 1000);
  };
}
