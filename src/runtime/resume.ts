import { auditOf } from "../store/audit.js";
import { loadCheckpoint } from "../store/checkpoints.js";
import type { Database } from "../store/database.js";
import { listEffects } from "../store/effects.js";
import { isForgotten } from "../store/erasure.js";
import { allRequests } from "../store/requests.js";
import { isAbandoned } from "../store/restored.js";
import { findRun, hasEnded, type Run } from "../store/runs.js";
import { type Checkpoint, stateKey } from "../workflow/checkpoint.js";
import { CountersignError } from "../workflow/errors.js";
import { cleanStrings, storable } from "../workflow/json.js";
import type { Change } from "./change.js";
import { cancel, graphNamed, openRun } from "./control.js";
import type { Core } from "./core.js";

export interface ResumeOptions {
  by: string;
  /** The step of the checkpoint. */
  from: number;
  /** Confirms that effects which the parent began may happen again. */
  repeatEffects?: boolean;
  /** Set in the new run's shared state. */
  state?: Record<string, unknown>;
}

/** Starts a new run from one of this run's checkpoints, in the same commit that cancels this one. */
export async function resume(
  core: Core,
  parent: Change,
  { by, from, repeatEffects, state = {} }: ResumeOptions,
): Promise<Change> {
  const { run, store } = parent;
  parent.refuseIfHeld();
  if (isForgotten(run))
    throw new CountersignError("forgotten", "This run has been forgotten, so it has no checkpoints.");
  if (!Number.isInteger(from) || from < 0 || from > run.step) {
    throw new CountersignError("unknown-checkpoint", `This run has the checkpoints 0 to ${run.step}, not ${from}.`);
  }
  const descendants = await descendantsOf(core.db, run.id);
  const open = descendants.find(({ status }) => !hasEnded(status));
  if (open)
    throw new CountersignError("already-resumed", `This run already goes on as ${open.id}. Resume or cancel that one.`);
  const family = await Promise.all([run, ...descendants].map(({ id }) => listEffects(core.db, id)));
  const begun = family.flat().filter(({ status }) => status !== "not-done");
  if (begun.length > 0 && !repeatEffects) {
    const message = `This run already began ${begun.map(({ path }) => path).join(", ")}. Resuming may do that again, so it has to be confirmed.`;
    throw new CountersignError("would-repeat", message);
  }
  for (const { id } of repeatEffects ? [] : [run, ...descendants]) {
    if (!(await isAbandoned(core.db, id))) continue;
    const message = `Run ${id} was restored from a backup, and may have paid or published since. Resuming may do that again, so it has to be confirmed.`;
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
  await openRun(core, child, transition, by, step);
  parent.audit({ kind: "run.resumed", actor: by, facts: { child: child.run.id, step } });
  if (!hasEnded(run.status)) {
    await cancel(core, parent, by);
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
  const tasks = checkpoint.tasks.map(({ node, visit, input, sent, item, forks }) => ({
    node,
    visit,
    input,
    sent,
    item,
    forks,
  }));
  return { ...checkpoint, tasks, stretch: 0 };
}

/** The runs that were resumed from this one, directly or not. */
async function descendantsOf(db: Database, id: string): Promise<Run[]> {
  const found: Run[] = [];
  for (const { kind, facts } of await auditOf(db, id)) {
    const child = kind === "run.resumed" && (await findRun(db, String(facts.child)));
    if (child) found.push(child, ...(await descendantsOf(db, child.id)));
  }
  return found;
}
