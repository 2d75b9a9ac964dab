import { mergeHeld } from "../review/judge.js";
import { type Answer, type RequestHead, requestId, responseTo, type StoredRequest } from "../review/request.js";
import { insertRequest, latestOfSeries, openRequests, updateRequest } from "../store/requests.js";
import type { Checkpoint, Transition } from "../workflow/checkpoint.js";
import { digestOf } from "../workflow/json.js";
import { answer, phaseOf } from "../workflow/superstep.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";

const STATUS_AFTER = { approve: "approved", revise: "revised", reject: "rejected", answer: "answered" } as const;
const TITLE_LENGTH = 200;

/** Puts a transition into a change: its checkpoint, the requests that open and close, and the run's new status. */
export async function advance(
  core: Core,
  change: Change,
  transition: Transition,
  outputsBefore: number,
): Promise<void> {
  let { checkpoint } = transition;
  const closing = new Set(transition.withdrawn.map(({ task, name }) => `${task}/${name}`));
  if (closing.size > 0) await withdrawRequests(change, ({ task, name }) => closing.has(`${task}/${name}`));

  for (const opened of transition.opened) {
    const previous = change.run.requestCount > 0 ? await latestOfSeries(change.store, opened.series) : undefined;
    const request = openRequest(core, change, opened, previous?.status === "revised" ? previous : undefined);
    const held = request.version > 1 ? mergeHeld(previous?.held ?? []) : undefined;
    if (held) checkpoint = closeRequest(change, checkpoint, request, held);
  }

  change.saveCheckpoint(checkpoint);
  for (const value of checkpoint.outputs.slice(outputsBefore)) change.events.push({ type: "output", value });
  const phase = phaseOf(checkpoint);
  if (phase === "rejected") await withdrawRequests(change);
  change.setStatus(phase);
}

/** Records the deciding answer and returns the checkpoint in which the waiting task has it. */
export function closeRequest(
  change: Change,
  checkpoint: Checkpoint,
  request: StoredRequest,
  given: Answer,
): Checkpoint {
  const status = STATUS_AFTER[given.decision];
  change.write([updateRequest({ ...request, status, answer: given, closedStep: change.nextStep })]);
  change.closed.add(request.ordinal);
  change.visible = true;
  change.events.push({ type: "response", request: request.id, decision: given.decision, by: given.by });
  renewBudget(change);
  return answer(checkpoint, request.task, request.name, responseTo(request, given));
}

export function renewBudget({ run }: Change): void {
  if (run.usage) run.usage = { ...run.usage, stretch: { tokens: 0, cost: 0 } };
}

export async function withdrawRequests(
  change: Change,
  which: (request: RequestHead) => boolean = () => true,
): Promise<void> {
  for (const request of await openRequests(change.store)) {
    if (change.closed.has(request.ordinal) || !which(request)) continue;
    change.write([updateRequest({ ...request, status: "withdrawn", closedStep: change.nextStep })]);
    change.closed.add(request.ordinal);
    change.audit({ kind: "request.withdrawn", facts: { request: request.ordinal } });
    change.visible = true;
  }
}

export function shortTitle(text: string): string {
  return [...text.slice(0, 2 * TITLE_LENGTH)].slice(0, TITLE_LENGTH).join("");
}

function openRequest(
  core: Core,
  change: Change,
  opened: Transition["opened"][number],
  previous?: RequestHead,
): StoredRequest {
  const { run } = change;
  const { subject, view, ...terms } = opened.request;
  const { channel: _, ...policy } = core.options.settings?.[run.workflow]?.review ?? {};
  const ordinal = ++run.requestCount;
  const shown = {
    id: requestId(run.id, ordinal),
    version: (previous?.version ?? 0) + 1,
    subject,
    digest: digestOf(subject),
  };
  const request: StoredRequest = {
    ...shown,
    runId: run.id,
    ordinal,
    card: previous?.card ?? ordinal,
    series: opened.series,
    task: opened.task,
    name: opened.name,
    openedAt: change.now,
    step: change.nextStep,
    view,
    terms,
    policy,
    status: "open",
    held: [],
  };
  run.title ||= shortTitle(view.title);
  change.write(insertRequest(change.store, request));
  change.audit({
    kind: "request.opened",
    facts: { request: ordinal, version: shown.version, digest: shown.digest, policy },
  });
  change.events.push({ type: "request", request: shown });
  change.visible = true;
  return request;
}
