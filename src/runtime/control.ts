import { loadCheckpoint } from "../store/checkpoints.js";
import { findEffect, listEffects } from "../store/effects.js";
import { isForgotten } from "../store/erasure.js";
import { involve } from "../store/involvement.js";
import { deleteNotesNamed } from "../store/notes.js";
import { allRequests } from "../store/requests.js";
import { hasEnded, type Origin } from "../store/runs.js";
import { type Checkpoint, stateKey, type Transition } from "../workflow/checkpoint.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { cleanStrings, storable } from "../workflow/json.js";
import { begin } from "../workflow/superstep.js";
import { advance, shortTitle } from "./advance.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import { type Effects, recordEffect } from "./effects.js";
import { FAILURES } from "./notebook.js";
import { renewBudget, withdrawRequests } from "./requests.js";

export interface StartOptions {
  by: string;
  /** Shown in lists. Default: the input if it is text, else the title of the first request. */
  title?: string;
  origin?: Origin;
  parent?: string;
}

export interface RetryOptions {
  by: string;
  /** Confirms that an effect with an unknown outcome did not happen, and issues a new key for it. */
  repeatEffect?: boolean;
}

export interface ResumeOptions {
  by: string;
  /** The step of the checkpoint. */
  from: number;
  /** Confirms that effects which the parent began may happen again. */
  repeatEffects?: boolean;
  /** Set in the new run's shared state. */
  state?: Record<string, unknown>;
}

export function graphNamed({ graphs }: Core, name: string): Graph {
  const graph = graphs.get(name);
  if (graph) return graph;
  throw new CountersignError(
    "unknown-workflow",
    `There is no workflow named "${name}". There are: ${[...graphs.keys()].join(", ") || "none"}.`,
  );
}

/** The change that starts a run, ready to commit. */
export async function draftRun(
  core: Core,
  workflow: string,
  input: unknown,
  { by, title, origin, parent }: StartOptions,
): Promise<Change> {
  if (typeof by !== "string" || by === "")
    throw new CountersignError("no-requester", "A run needs `by`: the person who starts it.");
  const graph = graphNamed(core, workflow);
  const { clean } = graph;
  const transition = begin(graph, clean ? cleanStrings(storable(input, "The input"), clean) : input);
  const inPrivate = origin && graph.startsInPrivate?.(storable(transition.checkpoint.tasks[0]?.input ?? null) as never);
  const named = title ?? (typeof input === "string" ? input : "");
  const change = core.ledger.draft({
    workflow,
    requester: by,
    origin: inPrivate ? { ...origin, private: true } : origin,
    parent,
    title: shortTitle(clean?.(named) ?? named),
  });
  await open(core, change, transition, by);
  return change;
}

async function open(core: Core, change: Change, transition: Transition, by: string, step?: number): Promise<void> {
  const { id, workflow, requester, parent, origin } = change.run;
  change.audit({ kind: "run.started", actor: by, facts: { workflow, parent, step } });
  change.events.push({ type: "run.started" });
  if (origin)
    change.write([involve({ runId: id, ordinal: 0, role: "started", who: requester, requester, at: change.now })]);
  await advance(core, change, transition, 0);
}

export async function retry(change: Change, { by, repeatEffect }: RetryOptions): Promise<void> {
  const { run } = change;
  if (run.status !== "stalled")
    throw new CountersignError("not-stalled", `This run is ${run.status}, so there is nothing to retry.`);
  const effect = repeatEffect && run.stall?.effect && (await findEffect(change.store, run.stall.effect));
  if (effect && effect.status === "begun") {
    recordEffect(change, { ...effect, issue: effect.issue + 1, status: "not-done" }, "effect.reissued", by);
  }
  if (run.stall?.cause === "limit") {
    change.saveCheckpoint({ ...(await change.checkpoint()), stretch: 0 });
    renewBudget(change);
  }
  change.write([deleteNotesNamed(run.id, FAILURES)]);
  change.audit({ kind: "run.retried", actor: by });
  change.setStatus("running");
}

export async function cancel(core: Core, effects: Effects, change: Change, by: string): Promise<void> {
  const { run } = change;
  if (hasEnded(run.status)) throw new CountersignError("ended", `This run has already ended: it is ${run.status}.`);
  const begun =
    run.status === "running" && (await listEffects(core.db, run.id)).some(({ status }) => status === "begun");
  if (begun || effects.isUnderWay(run.id)) {
    throw new CountersignError(
      "mid-effect",
      "This run is in the middle of an effect and cannot be cancelled. Try again in a moment.",
    );
  }
  await withdrawRequests(core, change);
  change.setStatus("cancelled", by);
}

/** Starts a new run from one of this run's checkpoints, in the same commit that cancels this one. */
export async function resume(
  core: Core,
  effects: Effects,
  parent: Change,
  { by, from, repeatEffects, state = {} }: ResumeOptions,
): Promise<Change> {
  const { run, store } = parent;
  if (isForgotten(run))
    throw new CountersignError("forgotten", "This run has been forgotten, so it has no checkpoints.");
  if (!Number.isInteger(from) || from < 0 || from > run.step) {
    throw new CountersignError("unknown-checkpoint", `This run has the checkpoints 0 to ${run.step}, not ${from}.`);
  }
  const begun = (await listEffects(core.db, run.id)).filter(({ status }) => status !== "not-done");
  if (begun.length > 0 && !repeatEffects) {
    const message = `This run already began ${begun.map(({ path }) => path).join(", ")}. Resuming may do that again, so it has to be confirmed.`;
    throw new CountersignError("would-repeat", message);
  }

  // No approval is inherited: a checkpoint that has one gives way to the one at which it was asked for.
  const approved = (await allRequests(store)).filter(
    ({ status, closedStep = 0 }) => status === "approved" && closedStep <= from,
  );
  const step = approved.reduce((earliest, request) => Math.min(earliest, request.step), from);
  const checkpoint = unanswered((await loadCheckpoint(store, step)).checkpoint);
  for (const [name, value] of Object.entries(state)) {
    const { clean = String } = graphNamed(core, run.workflow);
    checkpoint.state[stateKey(name)] = cleanStrings(storable(value, `The state "${name}"`), clean);
  }
  // Its reviews are opened by the process that drives it, since that one knows who may approve.
  const transition = { checkpoint, opened: [], withdrawn: [] };

  const child = core.ledger.draft({
    workflow: run.workflow,
    requester: run.requester,
    origin: run.origin,
    title: run.title,
    parent: run.id,
  });
  await open(core, child, transition, by, step);
  parent.audit({ kind: "run.resumed", actor: by, facts: { child: child.run.id, step } });
  if (!hasEnded(run.status)) {
    await cancel(core, effects, parent, by);
    run.origin &&= { ...run.origin, resumedAs: child.run.id };
  }
  parent.children.push(child);
  return child;
}

/** The newest checkpoint at which a node was about to run. */
export async function stepBefore({ run, store }: Change, node: string): Promise<number> {
  for (let step = run.step; step >= 0; step--) {
    const { checkpoint } = await loadCheckpoint(store, step);
    if (checkpoint.tasks.some((task) => task.node === node)) return step;
  }
  throw new CountersignError("unknown-checkpoint", `This run has no checkpoint before "${node}".`);
}

function unanswered(checkpoint: Checkpoint): Checkpoint {
  const tasks = checkpoint.tasks.map(({ node, visit, input, sent }) => ({ node, visit, input, sent }));
  return { ...checkpoint, tasks, stretch: 0 };
}
