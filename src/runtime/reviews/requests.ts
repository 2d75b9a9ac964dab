import { dueAt } from "../../review/deadlines.js";
import { isProgram } from "../../review/programs.js";
import { freshProgress, inheritingBars } from "../../review/progress.js";
import { type Answer, type RequestHead, requestId, responseTo, type StoredRequest } from "../../review/request.js";
import { awaited } from "../../review/seats.js";
import { underPolicy, type WorkflowSettings } from "../../review/settings.js";
import { awaitNobody, involve } from "../../store/involvement.js";
import { allRequests, insertRequest, updateRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import type { Origin, Run } from "../../store/runs.js";
import type { Checkpoint, Transition } from "../../workflow/checkpoint.js";
import { digestOf } from "../../workflow/json.js";
import { isPreview, type Terms } from "../../workflow/request.js";
import { answer } from "../../workflow/superstep.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { findShortfall } from "./people.js";

export const NO_APPROVER = "no-approver";

const STATUS_AFTER = {
  approve: "approved",
  revise: "revised",
  edit: "edited",
  reject: "rejected",
  answer: "answered",
} as const;

export function settingsOf(
  { options }: Core,
  { workflow, origin }: { workflow: string; origin?: Pick<Origin, "policy"> },
): WorkflowSettings {
  return underPolicy(options.settings?.[workflow] ?? {}, origin?.policy);
}

/** Where a run's new cards go: where an admin moved them, else as configured, else where it was started. */
export function reviewChannel(core: Core, run: Run): string | undefined {
  return run.origin && (run.origin.movedTo ?? settingsOf(core, run).review?.channel ?? run.origin.channel);
}

export async function openRequest(
  core: Core,
  change: Change,
  opened: Transition["opened"][number],
  previous?: RequestHead,
): Promise<StoredRequest> {
  const { run, now } = change;
  const { subject, view, amount, ...asked } = opened.request;
  const terms = isProgram(run.requester) ? forReviewers(asked) : asked;
  const ordinal = ++run.requestCount;
  const shown = {
    id: requestId(run.id, ordinal),
    version: (previous?.version ?? 0) + 1,
    subject,
    digest: digestOf(subject),
  };
  const fresh = freshProgress(settingsOf(core, run), amount, now, previous);
  // An escalation would bring others to what only the requester may see.
  if (isPreview(terms)) fresh.policy = { ...fresh.policy, escalateAfter: undefined, escalateTo: undefined };
  // Money that comes back on a new card, or in a resumed run, is still the amount that someone raised.
  const earlierRuns = previous
    ? []
    : [run.parent, amount && ordinal > 1 && run.id].filter((id) => typeof id === "string");
  const earlier =
    earlierRuns.length > 0 && (await Promise.all(earlierRuns.map((id) => allRequests(runStore(core.db, id))))).flat();
  const progress = earlier ? inheritingBars(fresh, earlier) : fresh;
  const { series, task, name } = opened;
  const opening: StoredRequest = {
    runId: run.id,
    ordinal,
    card: previous?.card ?? ordinal,
    series,
    task,
    name,
    openedAt: now,
    step: change.nextStep,
    status: "open",
    view,
    terms,
    ...shown,
    ...progress,
    askOf: terms.askOf === "requester" ? run.requester : undefined,
    channel: previous?.channel ?? reviewChannel(core, run),
  };
  const request = await checkedIfQuick(core, run, opening);
  change.write(insertRequest(change.store, request, dueAt(request)));
  track(change, request);
  change.audit({
    kind: "request.opened",
    facts: {
      request: ordinal,
      version: shown.version,
      digest: shown.digest,
      shown: digestOf(view),
      policy: progress.policy,
    },
  });
  change.events.push({ type: "request", request: shown });
  return request;
}

/** A program answers nothing that is meant for people, so what would go to the requester goes to the reviewers. */
function forReviewers(terms: Terms): Terms {
  return terms.kind === "question" ? { ...terms, askOf: "reviewers" } : { ...terms, askOf: undefined };
}

/** With no directory to wait for, a policy that nobody can satisfy is found at once. Otherwise it is found just after. */
async function checkedIfQuick<T extends RequestHead>(core: Core, run: Run, request: T): Promise<T> {
  if (!request.unchecked || core.options.directory) return request;
  return { ...request, unchecked: undefined, blocked: await findShortfall(core, request, run) };
}

export function saveRequest(change: Change, request: RequestHead): void {
  change.write([updateRequest(request, dueAt(request))]);
  if (change.run.origin) change.write([awaitNobody(request.runId, request.ordinal)]);
  track(change, request);
}

/** Records the deciding answer and returns the checkpoint in which the waiting task has it. */
export function closeRequest(
  change: Change,
  checkpoint: Checkpoint,
  request: StoredRequest,
  given: Answer,
): Checkpoint {
  // An edited text is stored once, as the next version.
  const kept = given.decision === "edit" ? { ...given, value: undefined } : given;
  saveRequest(change, {
    ...request,
    status: STATUS_AFTER[given.decision],
    answer: kept,
    closedStep: change.nextStep,
  });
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
  for (const request of (await change.openRequests()).filter(which)) {
    saveRequest(change, { ...request, status: "withdrawn", closedStep: change.nextStep });
    change.audit({ kind: "request.withdrawn", facts: { request: request.ordinal } });
  }
}

/** For a run with nothing to do but wait: it is stalled if it waits for something that nobody can give. */
export async function setWaiting(change: Change): Promise<void> {
  const message = (await change.openRequests()).find(({ blocked }) => blocked)?.blocked;
  if (message) change.stall({ cause: NO_APPROVER, message });
  else change.setStatus("waiting");
}

/** Saves a request that stays open. A run that has other work, or another fault, keeps its status. */
export async function saveOpenRequest(core: Core, change: Change, request: RequestHead): Promise<void> {
  const { run } = change;
  saveRequest(change, await checkedIfQuick(core, run, request));
  if (run.status === "waiting" || run.stall?.cause === NO_APPROVER) await setWaiting(change);
}

function track(change: Change, request: RequestHead): void {
  const { run } = change;
  change.requests.set(request.ordinal, request);
  change.visible = true;
  if (!run.origin || request.status !== "open") return;
  const row = { runId: run.id, ordinal: request.ordinal, role: "awaited", at: request.openedAt } as const;
  const requester = request.askOf || request.policy.selfApproval ? "" : run.requester;
  const keys = awaited(request, run) ?? [`#${request.channel}`, ...request.handovers.map(({ to }) => to)];
  change.write(keys.map((who) => involve({ who, requester, ...row })));
}
