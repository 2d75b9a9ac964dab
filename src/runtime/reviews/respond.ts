import { z } from "zod";
import { type Case, judge, type Verdict } from "../../review/judge.js";
import { withVote } from "../../review/progress.js";
import type { Refusal } from "../../review/refusal.js";
import {
  type Answer,
  isSuperseded,
  parseRequestId,
  type RequestHead,
  responseTo,
  type StoredRequest,
} from "../../review/request.js";
import type { Actor } from "../../review/seats.js";
import { Damaged, type Statement } from "../../store/database.js";
import { involve } from "../../store/involvement.js";
import { findRequest, latestOfCard, readContent, withContent } from "../../store/requests.js";
import { overruledAt } from "../../store/restored.js";
import { runStore } from "../../store/run-store.js";
import { hasEnded } from "../../store/runs.js";
import type { Checkpoint, Transition } from "../../workflow/checkpoint.js";
import { CountersignError, StepError } from "../../workflow/errors.js";
import { GraphFault } from "../../workflow/fault.js";
import { cleanStrings, storable } from "../../workflow/json.js";
import { answer as handToTask, passAnswers } from "../../workflow/superstep.js";
import { describeIssues } from "../../workflow/values.js";
import { advance } from "../advance.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { UnknownRun } from "../ledger.js";
import { traceDecision } from "../tracing.js";
import { watchCaller } from "./awaiting-caller.js";
import { cleanerOf } from "./cleaner.js";
import { actorFor } from "./people.js";
import { closeRequest, saveOpenRequest, saveRequest } from "./requests.js";

export const MAX_FEEDBACK = 100_000;
const AUDITED_AS = { close: "accepted", count: "counted", hold: "held", refuse: "refused" };

const Sender = z.object({ by: z.string().min(1).max(200), digest: z.string().optional() });
const ResponseSchema = z.discriminatedUnion("decision", [
  Sender.extend({ decision: z.literal("approve") }),
  Sender.extend({ decision: z.literal("revise"), feedback: z.string() }),
  Sender.extend({ decision: z.literal("reject"), feedback: z.string().optional() }),
  Sender.extend({ decision: z.literal("edit"), text: z.string().max(1_000_000) }),
  Sender.extend({ decision: z.literal("answer"), value: z.unknown() }),
]);

/** What a person says to a request. Anything else in the object is ignored: only the stored subject counts. */
export type Response = z.input<typeof ResponseSchema>;

/** How a response reached us, and what its channel needs committed along with the verdict. */
export interface Via {
  route: string;
  sentAt: number;
  /** An app sent it, which may have been in a person's name. */
  byApp?: boolean;
  commitWith(verdict: Verdict): Statement[];
}

interface Ruling {
  verdict: Verdict;
  latest?: StoredRequest;
}

export async function respond(core: Core, requestId: string, input: Response, via?: Via): Promise<Verdict> {
  const parsed = ResponseSchema.safeParse(input);
  if (!parsed.success)
    throw new CountersignError("bad-response", `The response is not valid: ${describeIssues(parsed.error)}`);
  const response = parsed.data;
  const { runId = "", ordinal = 0 } = parseRequestId(requestId) ?? {};

  async function decide(change: Change): Promise<Verdict> {
    const clean = await cleanerOf(core, change.run);
    const answer = answerOf(clean ? cleanResponse(response, clean) : response, change.now);
    const ruling = await rule(core, change, ordinal, answer, {
      digest: response.digest,
      sentAt: via?.sentAt ?? change.now,
      byApp: via?.byApp,
    });
    record(change, ordinal, answer, ruling, via?.route ?? "library");
    await carryOut(core, change, answer, ruling);
    change.write(via?.commitWith(ruling.verdict) ?? []);
    return ruling.verdict;
  }

  try {
    return await core.ledger.change(runId, (change) => traceDecision(change, response.decision, () => decide(change)));
  } catch (error) {
    if (!(error instanceof UnknownRun)) throw error;
    const { verdict } = refuse({ reason: "unknown" });
    core.log.warn({ by: response.by }, "A response named a run that does not exist");
    if (via) await core.db.commit(via.commitWith(verdict));
    return verdict;
  }
}

/** The newest version on the card that `named` is on. */
export async function latestOn({ store }: Change, named: RequestHead): Promise<RequestHead> {
  const head = isSuperseded(named) ? await latestOfCard(store, named.card) : named;
  return head ?? named;
}

export function cleanResponse(response: Response, clean: (text: string) => string): Response {
  const { decision, by, digest, ...typed } = response;
  return { ...(cleanStrings(storable(typed, "The response"), clean) as object), decision, by, digest } as Response;
}

function answerOf(response: Response, at: number): Answer {
  const answer = {
    decision: response.decision,
    feedback: ("feedback" in response && response.feedback) || "",
    by: response.by,
    at,
  };
  if (response.decision === "edit") return { ...answer, value: response.text };
  return response.decision === "answer" ? { ...answer, value: storable(response.value ?? null, "The answer") } : answer;
}

function refuse(refusal: Refusal): Ruling {
  return { verdict: { kind: "refuse", refusal } };
}

async function rule(
  core: Core,
  change: Change,
  ordinal: number,
  answer: Answer,
  sent: Pick<Case, "digest" | "sentAt" | "byApp">,
): Promise<Ruling> {
  const { run, store } = change;
  if (run.stall?.hold) return refuse({ reason: "held" });
  // It may answer a version that the backup never knew, whose number has since been used again.
  if (run.origin && sent.sentAt < ((await overruledAt(core.db, run.id)) ?? 0)) return refuse({ reason: "rolled-back" });
  const named =
    (await change.openRequests()).find((open) => open.ordinal === ordinal) ?? (await findRequest(store, ordinal));
  if (!named) return refuse({ reason: "unknown" });
  if (answer.feedback.length > MAX_FEEDBACK) {
    return refuse({ reason: "invalid", problem: `Feedback can have ${MAX_FEEDBACK} characters at most.` });
  }
  try {
    const head = await latestOn(change, named);
    // Memory will not do for an approval: the record of what it approves has to be whole.
    const isApproval = answer.decision === "approve";
    const latest = await (isApproval ? readContent(runStore(core.db, run.id), head) : withContent(store, head));
    const actor = await identify(core, latest, answer);
    if (!actor) return refuse({ reason: "unverified" });
    const { workflow, requester, status } = run;
    const verdict = judge({
      run: { workflow, requester, ended: hasEnded(status) },
      named,
      latest,
      actor,
      answer,
      ...sent,
    });
    if (verdict.kind !== "close") return { verdict, latest };

    const checkpoint = await change.checkpoint();
    if (answer.decision === "edit") {
      const trial = passOn(core, change, handToTask(checkpoint, latest.task, latest.name, responseTo(latest, answer)));
      const problem = trial.opened.find((opened) => opened.problem)?.problem;
      if (problem) return refuse({ reason: "invalid", problem });
    }
    return { verdict, latest };
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    if (!hasEnded(run.status)) change.stall({ cause: error.code, message: error.message });
    return refuse({ reason: "damaged", problem: error.message });
  }
}

async function identify(core: Core, request: RequestHead, { by, decision }: Answer): Promise<Actor | undefined> {
  try {
    return await actorFor(core, request, by);
  } catch (error) {
    // What someone typed is worth trying again later. So is a click that only met a rate limit.
    const passing = error instanceof StepError && error.transient;
    if (passing && (error.retryAfterMs > 0 || decision !== "approve")) throw error;
    core.log.warn({ by, err: error }, "A person could not be looked up");
    return undefined;
  }
}

function record(change: Change, ordinal: number, answer: Answer, { verdict, latest }: Ruling, route: string): void {
  const { decision, feedback, value, by } = answer;
  const refused = verdict.kind === "refuse";
  const vote = "vote" in verdict ? verdict.vote : undefined;
  const outcome = refused
    ? { reason: verdict.refusal.reason }
    : { digest: latest?.digest, stage: vote && vote.stage + 1, seat: vote?.seat === by ? undefined : vote?.seat };
  // An accepted edit is the next version. A refused one is kept here, so that nobody's typing is lost.
  const typed = decision === "edit" && !refused ? undefined : value;
  change.audit({
    kind: `response.${AUDITED_AS[verdict.kind]}`,
    actor: by,
    facts: { request: refused ? ordinal : latest?.ordinal, decision, route, ...outcome },
    content: feedback || typed !== undefined ? { feedback: feedback.slice(0, MAX_FEEDBACK), value: typed } : undefined,
  });
}

async function carryOut(core: Core, change: Change, answer: Answer, { verdict, latest }: Ruling): Promise<void> {
  if (verdict.kind === "refuse" || !latest) return;
  const { run } = change;
  if (run.origin)
    change.write([
      involve({
        runId: run.id,
        ordinal: latest.ordinal,
        role: "decided",
        who: answer.by,
        requester: run.requester,
        at: answer.at,
      }),
    ]);
  switch (verdict.kind) {
    case "hold":
      saveRequest(change, { ...latest, held: [...latest.held, answer] });
      return watchCaller(change);
    case "count":
      change.events.push({ type: "response", request: latest.id, decision: answer.decision, by: answer.by });
      return saveOpenRequest(core, change, withVote(latest, verdict.vote));
    case "close": {
      const decided = verdict.vote ? { ...latest, votes: [...latest.votes, verdict.vote] } : latest;
      const answered = closeRequest(change, await change.checkpoint(), decided, answer);
      return advance(core, change, passOn(core, change, answered), answered.outputs.length);
    }
  }
}

/** An answer is kept even if the graph cannot take it. The driver then meets the same fault and stalls the run. */
function passOn({ graphs, replicas }: Core, { run }: Change, checkpoint: Checkpoint): Transition {
  // Newer code may send the answer another way, so that is left to the replica that has it.
  const graph = replicas.isAhead(run) ? undefined : graphs.get(run.workflow);
  try {
    if (graph) return passAnswers(graph, checkpoint);
  } catch (error) {
    if (!(error instanceof GraphFault)) throw error;
  }
  return { checkpoint, opened: [], withdrawn: [] };
}
