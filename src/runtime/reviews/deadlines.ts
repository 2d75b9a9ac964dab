import { nextWorkingTime } from "../../review/calendar.js";
import { dueAt, escalateAt, isExpired, nextVersionDue, remindAt } from "../../review/deadlines.js";
import type { RequestHead } from "../../review/request.js";
import { dueRequests, findRequest, postponeRequest, type RequestKey, updateRequest } from "../../store/requests.js";
import { StepError } from "../../workflow/errors.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { DEADLINES_LANE, type DeadlineNotice } from "../work/notices.js";
import { sentBack } from "./awaiting-caller.js";
import { findShortfall } from "./people.js";
import { saveOpenRequest, saveRequest, withdrawRequests } from "./requests.js";

/** Reads what was typed on a request's card and has not reached us yet. Throws while any of it is still to be handled. */
export type CatchUp = (runId: string, card: number) => Promise<void>;

const PAGE = 100;
const LOOK_AGAIN_AFTER = 60_000;
const AUDITED_AS = { reminder: "request.reminded", escalation: "request.escalated", expiry: "request.expired" };

/** Fires every deadline that has passed. Each commits with the fact that it fired, so it fires once. */
export async function fireDeadlines(core: Core, catchUp: CatchUp | undefined, stopped: () => boolean): Promise<void> {
  const now = core.clock.now();
  let page = await dueRequests(core.db, now, PAGE);
  if (page.length === 0) return;
  const quietUntil = nextWorkingTime(now, core.options);
  let complete = true;
  while (page.length > 0 && !stopped()) {
    if ((await Promise.all(page.map((due) => fire(core, due, { now, quietUntil, catchUp })))).includes(false))
      complete = false;
    page = await dueRequests(core.db, now, PAGE);
  }
  // Only now, so that all that fell due together goes out as one digest. If some had to be put off, the rest wait a while for them.
  if (complete) core.outbox.kick(DEADLINES_LANE);
}

/** Checks again whether anyone can still complete the request. */
export async function recheck(core: Core, change: Change, request: RequestHead): Promise<RequestHead> {
  const checked = { ...request, unchecked: undefined, blocked: await findShortfall(core, request, change.run) };
  if (checked.blocked !== request.blocked) await saveOpenRequest(core, change, checked);
  return checked;
}

export function tell(
  core: Core,
  change: Change,
  request: RequestHead,
  event: DeadlineNotice["event"],
  after = 0,
): void {
  const { run, now } = change;
  change.events.push({ type: "deadline", event, request: request.id });
  if (!run.origin) return;
  const payload: DeadlineNotice = { kind: "deadline", event, request: request.id };
  const mail = {
    id: `${request.id} ${event} ${run.version}`,
    lane: DEADLINES_LANE,
    position: now,
    runId: run.id,
    payload,
  };
  change.write([core.outbox.put(mail, after)]);
}

interface Pass {
  now: number;
  quietUntil: number;
  catchUp: CatchUp | undefined;
}

/** Returns false if it had to be put off. */
async function fire(core: Core, key: RequestKey, { now, quietUntil, catchUp }: Pass): Promise<boolean> {
  const read = (change: Change): Promise<RequestHead | undefined> => findRequest(change.store, key.ordinal);
  try {
    // Outside the run's turn, because the replies that this finds need that turn themselves.
    const seen = catchUp && (await core.ledger.change(key.runId, read));
    const caughtUp = seen && isExpired(seen, now);
    if (caughtUp) await catchUp(key.runId, seen.card);
    await core.ledger.change(key.runId, async (change) => {
      const request = await read(change);
      if (!request) return;
      if (request.status !== "open") await giveUpOnCaller(change, request);
      else if (!isExpired(request, now)) await prompt(core, change, request, now, quietUntil);
      else if (caughtUp || !catchUp) await expire(core, change, request);
    });
    return true;
  } catch (error) {
    if (!(error instanceof StepError)) core.log.error({ run: key.runId, err: error }, "A deadline could not be fired");
    const pause = (error instanceof StepError && error.retryAfterMs) || LOOK_AGAIN_AFTER;
    await core.db.commit([postponeRequest(key, core.clock.now() + pause)]);
    return false;
  }
}

async function expire(core: Core, change: Change, request: RequestHead): Promise<void> {
  saveRequest(change, { ...request, status: "expired", closedStep: change.nextStep });
  announce(core, change, request, "expiry");
  await withdrawRequests(change);
  change.setStatus("expired");
}

/** If the caller has answered meanwhile, all that is left is to take the deadline away. */
async function giveUpOnCaller(change: Change, request: RequestHead): Promise<void> {
  const due = (await sentBack(change))?.id === request.id ? nextVersionDue(request) : undefined;
  const overdue = due !== undefined && due <= change.now;
  change.write([updateRequest(request, overdue ? undefined : due)]);
  if (overdue) change.setStatus("expired");
}

async function prompt(core: Core, change: Change, stored: RequestHead, now: number, quietUntil: number): Promise<void> {
  // A look-up that fails says nothing about the policy, and must not hold reminders up.
  let request = await recheck(core, change, stored).catch(() => stored);
  if (quietUntil <= now && escalateAt(request) <= now) {
    request = { ...request, escalated: true };
    announce(core, change, request, "escalation");
  }
  if (quietUntil <= now && remindAt(request) <= now) {
    request = { ...request, reminders: request.reminders + 1, remindedAt: now };
    if (!request.blocked) announce(core, change, request, "reminder");
  }
  const lookAgain = request.unchecked ? now + LOOK_AGAIN_AFTER : 0;
  change.requests.set(request.ordinal, request);
  change.write([updateRequest(request, dueAt(request, Math.max(quietUntil, lookAgain)))]);
}

function announce(core: Core, change: Change, request: RequestHead, event: DeadlineNotice["event"]): void {
  const to = event === "escalation" ? request.policy.escalateTo : undefined;
  change.audit({ kind: AUDITED_AS[event], facts: { request: request.ordinal, to } });
  tell(core, change, request, event, LOOK_AGAIN_AFTER);
}
