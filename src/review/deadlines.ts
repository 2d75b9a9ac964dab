import type { RequestHead } from "./request.js";

/** After these the request is in the stalled list, and more of them would only teach people to ignore them. */
const MOST_REMINDERS = 3;

const NEVER = Number.POSITIVE_INFINITY;

/** Counts from the last reminder, so that downtime leads to one and not to all that were missed. */
export function remindAt({ policy, reminders, remindedAt, waitingSince }: RequestHead): number {
  return reminders < MOST_REMINDERS ? (remindedAt ?? waitingSince) + (policy.remindAfter ?? NEVER) : NEVER;
}

export function escalateAt({ policy, escalated, waitingSince }: RequestHead): number {
  return escalated ? NEVER : waitingSince + (policy.escalateAfter ?? NEVER);
}

export function isExpired({ expiresAt = NEVER }: RequestHead, time: number): boolean {
  return expiresAt <= time;
}

/** A caller has as long to send the next version as people had to answer this one. */
export function nextVersionDue({ policy: { expireAfter }, answer }: RequestHead): number | undefined {
  return answer && expireAfter !== undefined ? Math.ceil(answer.at + expireAfter) : undefined;
}

/** When the request next needs looking at. Reminders and escalations wait until `quietUntil`; expiry does not. */
export function dueAt(request: RequestHead, quietUntil = 0): number | undefined {
  if (request.status !== "open") return undefined;
  const prompting = Math.max(quietUntil, Math.min(remindAt(request), escalateAt(request)));
  const due = Math.min(
    prompting,
    request.expiresAt ?? NEVER,
    request.unchecked ? Math.max(quietUntil, request.waitingSince) : NEVER,
  );
  return due === NEVER ? undefined : Math.ceil(due);
}
