import { z } from "zod";
import { lacksApprovers } from "../../review/policy.js";
import { draftRun, graphNamed } from "../../runtime/control.js";
import { settingsOf } from "../../runtime/reviews/requests.js";
import { Conflict } from "../../store/database.js";
import { findKeyUse, type KeyUse, useKey } from "../../store/idempotency.js";
import type { Origin } from "../../store/runs.js";
import { digestOf, sha256, storable } from "../../workflow/json.js";
import { requireScope } from "./caller.js";
import type { Call } from "./endpoint.js";
import { Problem, TooManyRequests } from "./problem.js";
import { IdempotencyKey, type RunView } from "./run-schemas.js";
import { APPROVAL } from "./webhooks.js";

export const KeyHeader = z.object({ "idempotency-key": IdempotencyKey });

export interface Start extends Pick<Origin, "policy" | "webhook"> {
  workflow: string;
  input?: unknown;
  title?: string;
}

/** Starts a run for a program, once per key, and returns its id. The key commits with the run. */
export async function startRun(call: Call, start: Start, key: string | undefined): Promise<string> {
  const { engine } = call.api;
  if (start.workflow === APPROVAL) requireScope(call.caller, "reviews");
  const use = key === undefined ? undefined : useOf(call, start, key);
  const earlier = use && (await findKeyUse(engine.db, use.key));
  if (earlier && earlier.fingerprint !== use.fingerprint)
    throw new Problem(422, "key-reused", "This Idempotency-Key has been used with other content. Use a new one.");
  if (earlier) return earlier.runId;

  const { workflow, input = null, title } = start;
  const change = await draftRun(engine, workflow, input, { by: call.caller.id, title, origin: originOf(call, start) });
  countStart(call);
  if (use) change.write([useKey({ ...use, runId: change.run.id })]);
  try {
    await engine.ledger.commit(change);
    return change.run.id;
  } catch (error) {
    // Another call with this key got there first.
    if (error instanceof Conflict) return startRun(call, start, key);
    throw error;
  }
}

export function countStart({ api, caller }: Call): void {
  const refusal = api.engine.starts.take(caller.id);
  if (refusal) throw new TooManyRequests("too-many-starts", refusal.message, refusal.retryAfterSeconds);
}

/** A run that has just been started, with a word on what may hold it up. */
export async function startedRun({ api }: Call, id: string): Promise<z.input<typeof RunView>> {
  return { ...(await api.runtime.getRun(id)), notice: api.engine.budget.notice };
}

function useOf({ caller }: Call, start: Start, key: string): Omit<KeyUse, "runId"> {
  return { key: sha256(`${caller.id} ${key}`), fingerprint: sha256(key + digestOf(storable(start, "The body"))) };
}

function originOf({ api }: Call, { workflow, policy, webhook }: Start): Origin {
  const graph = graphNamed(api.engine, workflow);
  const settings = settingsOf(api.engine, { workflow, origin: { policy } });
  const unset = (code: string, why: string, key: string): Problem =>
    new Problem(422, code, `Nothing was started: ${why}. Ask an admin to set workflows.${workflow}.review.${key}.`);
  if (lacksApprovers(graph, settings)) throw unset("no-approvers", "money has no default approver", "approvers");
  const channel = settings.review?.channel ?? api.defaultChannel;
  if (!channel) throw unset("no-channel", "there is no channel for its cards", "channel");
  return { channel, policy, webhook };
}
