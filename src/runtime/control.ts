import { isProgram } from "../review/programs.js";
import { findEffect, listEffects } from "../store/effects.js";
import { involve } from "../store/involvement.js";
import { deleteNote, deleteNotesNamed } from "../store/notes.js";
import { hasEnded, type Origin } from "../store/runs.js";
import type { Transition } from "../workflow/checkpoint.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { cleanStrings, storable } from "../workflow/json.js";
import { declaredSettings } from "../workflow/office.js";
import { begin } from "../workflow/superstep.js";
import { advance, shortTitle } from "./advance.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import { recordEffect } from "./effects.js";
import { abandon } from "./hold.js";
import { renewBudget, withdrawRequests } from "./reviews/requests.js";
import { ASKS, FAILURES } from "./step/notebook.js";

export interface StartOptions {
  by: string;
  /** Shown in lists. Default: the input if it is text, else the title of the first request. */
  title?: string;
  origin?: Origin;
  parent?: string;
  /** The workflow itself made the input. Cleaning is for what people type, and could damage an id in this. */
  isOwnInput?: boolean;
}

export interface RetryOptions {
  by: string;
  /** Confirms that an effect with an unknown outcome did not happen, and issues a new key for it. */
  repeatEffect?: boolean;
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
  { by, title, origin, parent, isOwnInput }: StartOptions,
): Promise<Change> {
  if (typeof by !== "string" || by === "")
    throw new CountersignError("no-requester", "A run needs `by`: the person who starts it.");
  const graph = graphNamed(core, workflow);
  const clean = isOwnInput ? undefined : graph.clean;
  // Cleaning takes time, which an input that is about to be refused for its size is not worth.
  const cleaned = clean && !isTooLong(graph, input) ? cleanStrings(storable(input, "The input"), clean) : input;
  const transition = begin(graph, cleaned);
  const inPrivate =
    origin &&
    graph.startsInPrivate?.(
      storable(transition.checkpoint.tasks[0]?.input ?? null) as never,
      declaredSettings(graph, core.options.settings?.[workflow]),
    );
  const named = (title && clean?.(title)) ?? title ?? (typeof cleaned === "string" ? cleaned : "");
  const change = core.ledger.draft({
    workflow,
    requester: by,
    origin: inPrivate && !isProgram(by) ? { ...origin, private: true } : origin,
    parent,
    title: shortTitle(named),
  });
  await openRun(core, change, transition, by);
  return change;
}

function isTooLong({ start }: Graph, input: unknown): boolean {
  const issues = start.input.safeParse(storable(input, "The input")).error?.issues ?? [];
  return issues.some((issue) => issue.code === "too_big" && issue.origin === "string");
}

export async function openRun(
  core: Core,
  change: Change,
  transition: Transition,
  by: string,
  step?: number,
): Promise<void> {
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
  if (repeatEffect && run.stall?.effect && !effect) {
    change.write([deleteNote(run.id, run.stall.effect, ASKS)]);
    change.audit({ kind: "effect.reissued", actor: by, facts: { step: run.stall.effect } });
  }
  if (run.stall?.cause === "limit") {
    change.saveCheckpoint({ ...(await change.checkpoint()), stretch: 0 });
    renewBudget(change);
  }
  change.write([deleteNotesNamed(run.id, FAILURES)]);
  change.audit({ kind: "run.retried", actor: by });
  change.setStatus("running");
}

export async function cancel(core: Core, change: Change, by: string): Promise<void> {
  const { run } = change;
  if (hasEnded(run.status)) throw new CountersignError("ended", `This run has already ended: it is ${run.status}.`);
  // A stalled run stays so while it tries again by itself.
  const atWork = run.status === "running" || (run.wakeAt !== undefined && run.wakeAt <= change.now);
  const begun = atWork && (await listEffects(core.db, run.id)).some(({ status }) => status === "begun");
  if (begun || core.effects.isUnderWay(run.id)) {
    throw new CountersignError(
      "mid-effect",
      "This run is in the middle of an effect and cannot be cancelled. Try again in a moment.",
    );
  }
  if (run.stall?.hold) abandon(core, change, by);
  await withdrawRequests(change);
  change.setStatus("cancelled", by);
}
