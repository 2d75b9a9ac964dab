import { z } from "zod";
import { type Case, judge, type Verdict } from "../review/judge.js";
import type { Person } from "../review/policy.js";
import type { Refusal } from "../review/refusal.js";
import { type Answer, parseRequestId, type StoredRequest } from "../review/request.js";
import { Damaged, type Statement } from "../store/database.js";
import { findRequest, latestOfSeries, updateRequest, withContent } from "../store/requests.js";
import { hasEnded } from "../store/runs.js";
import type { Checkpoint, Transition } from "../workflow/checkpoint.js";
import { CountersignError, StepError } from "../workflow/errors.js";
import { GraphFault } from "../workflow/fault.js";
import { storable } from "../workflow/json.js";
import { passAnswers } from "../workflow/superstep.js";
import { describeIssues } from "../workflow/values.js";
import { advance, closeRequest } from "./advance.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import { UnknownRun } from "./ledger.js";

const MAX_FEEDBACK = 100_000;

const Sender = z.object({ by: z.string().min(1).max(200), digest: z.string().optional() });
const ResponseSchema = z.discriminatedUnion("decision", [
  Sender.extend({ decision: z.literal("approve") }),
  Sender.extend({ decision: z.literal("revise"), feedback: z.string() }),
  Sender.extend({ decision: z.literal("reject"), feedback: z.string().optional() }),
  Sender.extend({ decision: z.literal("answer"), value: z.unknown() }),
]);

/** What a person says to a request. Anything else in the object is ignored: only the stored subject counts. */
export type Response = z.input<typeof ResponseSchema>;

/** How an action reached us, and what its channel needs committed along with the outcome. */
export interface Via<Outcome> {
  route: string;
  commitWith(outcome: Outcome): Statement[];
}

export async function respond(core: Core, requestId: string, input: Response, via?: Via<Verdict>): Promise<Verdict> {
  const parsed = ResponseSchema.safeParse(input);
  if (!parsed.success)
    throw new CountersignError("bad-response", `The response is not valid: ${describeIssues(parsed.error)}`);
  const response = parsed.data;
  const { runId = "", ordinal = 0 } = parseRequestId(requestId) ?? {};

  try {
    return await core.ledger.change(runId, async (change) => {
      const answer: Answer = {
        decision: response.decision,
        feedback: ("feedback" in response && response.feedback) || "",
        ...("value" in response ? { value: storable(response.value ?? null, "The answer") } : {}),
        by: response.by,
        at: change.now,
      };
      const ruling = await rule(core, change, ordinal, answer, response.digest);
      record(change, ordinal, answer, ruling, via?.route ?? "library");
      await carryOut(core, change, answer, ruling);
      change.write(via?.commitWith(ruling.verdict) ?? []);
      return ruling.verdict;
    });
  } catch (error) {
    if (!(error instanceof UnknownRun)) throw error;
    const { verdict } = refuse({ reason: "unknown" });
    core.log.warn({ by: response.by }, "A response named a run that does not exist");
    if (via) await core.db.commit(via.commitWith(verdict));
    return verdict;
  }
}

interface Ruling {
  verdict: Verdict;
  latest?: StoredRequest;
}

function refuse(refusal: Refusal): Ruling {
  return { verdict: { kind: "refuse", refusal } };
}

async function rule(core: Core, change: Change, ordinal: number, answer: Answer, digest?: string): Promise<Ruling> {
  const { run, store } = change;
  const named = await findRequest(store, ordinal);
  if (!named) return refuse({ reason: "unknown" });
  if (answer.feedback.length > MAX_FEEDBACK) {
    return refuse({ reason: "invalid", problem: `Feedback can have ${MAX_FEEDBACK} characters at most.` });
  }
  try {
    const head = named.status === "revised" ? await latestOfSeries(store, named.series) : named;
    const latest = await withContent(store, head?.card === named.card ? head : named);
    const person = await identify(core, answer, latest.policy.approvers ?? []);
    if (!person) return refuse({ reason: "unverified" });
    const matter: Case = { run: { ...run, ended: hasEnded(run.status) }, named, latest, person, answer, digest };
    const verdict = judge(matter);
    if (verdict.kind === "close") await change.checkpoint();
    return { verdict, latest };
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    if (!hasEnded(run.status)) change.stall({ cause: error.code, message: error.message });
    return refuse({ reason: "damaged", problem: error.message });
  }
}

async function identify(
  { options, log }: Core,
  { by, decision }: Answer,
  among: string[],
): Promise<Person | undefined> {
  try {
    return options.directory ? await options.directory.lookUp(by, among) : { id: by, standing: "member", groups: [] };
  } catch (error) {
    // What someone typed is worth trying again later. So is a click that only met a rate limit.
    if (error instanceof StepError && error.transient && (decision !== "approve" || error.retryAfterMs > 0))
      throw error;
    log.warn({ by, err: error }, "A person could not be looked up");
    return undefined;
  }
}

function record(change: Change, ordinal: number, answer: Answer, { verdict, latest }: Ruling, route: string): void {
  const { decision, feedback, value, by } = answer;
  const outcome = verdict.kind === "refuse" ? { reason: verdict.refusal.reason } : { digest: latest?.digest };
  change.audit({
    kind: { close: "response.accepted", hold: "response.held", refuse: "response.refused" }[verdict.kind],
    actor: by,
    facts: { request: verdict.kind === "refuse" ? ordinal : latest?.ordinal, decision, route, ...outcome },
    content: feedback || value !== undefined ? { feedback: feedback.slice(0, MAX_FEEDBACK), value } : undefined,
  });
}

async function carryOut(core: Core, change: Change, answer: Answer, { verdict, latest }: Ruling): Promise<void> {
  if (verdict.kind === "refuse" || !latest) return;
  if (verdict.kind === "hold") {
    change.write([updateRequest({ ...latest, held: [...latest.held, answer] })]);
    change.visible = true;
    return;
  }
  const answered = closeRequest(change, await change.checkpoint(), latest, answer);
  await advance(core, change, passOn(core, change, answered), answered.outputs.length);
}

/** An answer is kept even if the graph cannot take it. The driver then meets the same fault and stalls the run. */
function passOn({ graphs }: Core, { run }: Change, checkpoint: Checkpoint): Transition {
  const graph = graphs.get(run.workflow);
  try {
    if (graph) return passAnswers(graph, checkpoint);
  } catch (error) {
    if (!(error instanceof GraphFault)) throw error;
  }
  return { checkpoint, opened: [], withdrawn: [] };
}
