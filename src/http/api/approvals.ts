import type { RequestHead } from "../../review/request.js";
import { graphNamed } from "../../runtime/control.js";
import { settles } from "../../runtime/events.js";
import { UnknownRun } from "../../runtime/ledger.js";
import { troubleWith, UNANSWERED } from "../../runtime/reports/stalled.js";
import { supply } from "../../runtime/reviews/supply.js";
import { isForgotten } from "../../store/erasure.js";
import { allRequests, latestRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import type { Run } from "../../store/runs.js";
import { findToken } from "../../store/tokens.js";
import { digestOf, storable } from "../../workflow/json.js";
import { badToken, visibleRun } from "./caller.js";
import type { Call } from "./endpoint.js";
import { Problem } from "./problem.js";
import { LONGEST_WAIT, type NewReview, type Review, type Version } from "./review-schemas.js";
import { describeReview, statusOf } from "./review-view.js";
import { startRun } from "./start.js";
import { Wakeup } from "./wakeup.js";
import { APPROVAL, webhookTargets } from "./webhooks.js";

export async function requestReview(
  call: Call,
  { policy, webhook, ...input }: NewReview,
  key?: string,
): Promise<Review> {
  const { engine } = call.api;
  graphNamed(engine, APPROVAL);
  requireNamed("policies", policy, engine.options.settings?.[APPROVAL]?.policies);
  requireNamed("webhooks", webhook, webhookTargets(engine.options.settings));
  return readVersion(call, await startRun(call, { workflow: APPROVAL, input, policy, webhook }, key), 1);
}

async function readReview(call: Call, id: string): Promise<Review> {
  const { db } = call.api.engine;
  const { run, latest } = await findReview(call, id);
  const review = await describeReview(db, run, latest, statusOf(run.status, latest));
  const trouble = review.status === "pending" ? await troubleWith(db, run) : undefined;
  return trouble && trouble.cause !== UNANSWERED ? { ...review, problem: trouble.message } : review;
}

/** Reads the database only when the run says that it has changed. A stop ends the wait as if its time were up. */
export async function awaitReview(call: Call, id: string, seconds: number): Promise<Review> {
  const { db, clock, events } = call.api.engine;
  const until = clock.now() + Math.min(seconds, LONGEST_WAIT) * 1000;
  const wakeup = new Wakeup(clock, call.signal);
  const stop = events.listen(id, (event) => event && settles(event) && wakeup.ring());
  try {
    let review = await readReview(call, id);
    while (review.status === "pending" && (await wakeup.within(until - clock.now()))) {
      // Word of a revocation can be a second late.
      if (!(await findToken(db, call.caller.hash))) throw badToken();
      review = await readReview(call, id);
    }
    if (call.signal.reason?.status === 401) throw call.signal.reason;
    return review;
  } finally {
    stop();
  }
}

/** Puts the next version on the same card. Sending one again changes nothing. */
export async function submitVersion(call: Call, id: string, number: number, text: Version): Promise<Review> {
  const { engine, runtime } = call.api;
  const { run } = await findReview(call, id);
  if (run.requester !== call.caller.id)
    throw new Problem(403, "not-the-requester", "Only the program that asked can send the next version.");
  const trySubmit = (): Promise<boolean> =>
    engine.ledger.change(id, async (change) => {
      const versions = await allRequests(change.store);
      const [sent, latest] = [versions[number - 1], versions.at(-1) as RequestHead];
      if (sent?.digest === digestOf(storable(text))) return true;
      if (sent) throw new Problem(409, "version-taken", `Version ${number} has been sent already, with another text.`);
      if (change.run.status === "running") return false;
      const status = statusOf(change.run.status, latest);
      if (status !== "revise")
        throw new Problem(409, "not-revising", `This review is ${status}. It takes a new version only after "revise".`);
      if (number !== latest.version + 1)
        throw new Problem(409, "wrong-version", `The next version is ${latest.version + 1}, not ${number}.`);
      await supply(engine, change, text, call.caller.id);
      return true;
    });
  while (!(await trySubmit())) {
    const { stall } = await runtime.settled(id);
    if (stall) throw new Problem(503, stall.cause, stall.message);
  }
  await runtime.settled(id);
  return readVersion(call, id, number);
}

export async function cancelReview(call: Call, id: string): Promise<Review> {
  const { run } = await findReview(call, id);
  if (run.status !== "cancelled") await call.api.runtime.cancel(id, { by: call.caller.id });
  return readReview(call, id);
}

/** A call that is repeated late must not take the answer to a newer text for the answer to its own. */
async function readVersion(call: Call, id: string, version: number): Promise<Review> {
  const review = await readReview(call, id);
  if (review.version === version) return review;
  const detail = `This text is version ${version} of the review ${id}, and version ${review.version} has replaced it.`;
  throw new Problem(409, "superseded", detail);
}

async function findReview({ api: { engine }, caller }: Call, id: string): Promise<{ run: Run; latest: RequestHead }> {
  const run = await visibleRun(engine.db, caller, id);
  if (run.workflow !== APPROVAL) throw new UnknownRun(id);
  if (isForgotten(run)) throw new Problem(410, "forgotten", "This review has been forgotten: its content is erased.");
  const latest = await latestRequest(runStore(engine.db, id));
  if (!latest) throw new UnknownRun(id);
  return { run, latest };
}

function requireNamed(key: string, name: string | undefined, configured: object = {}): void {
  if (name === undefined || Object.hasOwn(configured, name)) return;
  const known = Object.keys(configured).join(", ") || "none";
  throw new Problem(422, "not-configured", `"${name}" is not under workflows.${APPROVAL}.${key}. There are: ${known}.`);
}
