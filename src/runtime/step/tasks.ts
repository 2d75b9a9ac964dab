import { setMaxListeners } from "node:events";
import type { Link } from "@opentelemetry/api";
import { isStorageError, isStorageOutage, type Statement } from "../../store/database.js";
import { listEffects } from "../../store/effects.js";
import type { LogEntry } from "../../store/history.js";
import { type Checkpoint, type Outcome, taskKey } from "../../workflow/checkpoint.js";
import { CountersignError, Interruption, messageOf, StepError } from "../../workflow/errors.js";
import { GraphFault } from "../../workflow/fault.js";
import type { Graph } from "../../workflow/graph.js";
import { excusingJoin } from "../../workflow/joins.js";
import { plan } from "../../workflow/superstep.js";
import { EFFECT_UNKNOWN, UnknownOutcome } from "../effects.js";
import { DAILY_TOKENS } from "../limits/daily-budget.js";
import { linksInto, traceAttempt } from "../tracing.js";
import { tellNotice } from "../work/notices.js";
import { pauseAfter } from "../work/pause.js";
import { Slices } from "../work/slices.js";
import { attempt, type Work } from "./attempt.js";
import { logStep } from "./history.js";
import type { RunGraph } from "./host.js";
import { FAILURES, OUTCOME } from "./notebook.js";
import type { Scope } from "./scope.js";
import { Diverged } from "./trail.js";

const TASKS_PER_TURN = 100;
const ATTEMPTS_IF_TRANSIENT = 3;
/** A longer pause is spent stalled, where people can see it. */
const LONGEST_QUIET_PAUSE = 60_000;

export type Outcomes = Map<string, Outcome>;
type Failures = { count: number; notBefore: number; pause?: number };

/** A task has used up its attempts. */
export class TaskFailure extends CountersignError {
  override name = "TaskFailure";
  readonly node: string;
  readonly effect: string | undefined;
  readonly issue: number | undefined;
  /** Set if waiting may mend it. */
  readonly retryAt: number | undefined;

  constructor(node: string, cause: unknown, retryAt: number) {
    const known = cause instanceof CountersignError;
    super(known ? cause.code : "step-failed", known ? cause.message : `"${node}" failed: ${messageOf(cause)}`, {
      cause,
    });
    this.node = cause instanceof TaskFailure ? `${node}/${cause.node}` : node;
    this.effect =
      cause instanceof TaskFailure
        ? cause.effect
        : cause instanceof UnknownOutcome || cause instanceof Diverged
          ? cause.path
          : undefined;
    this.issue = cause instanceof TaskFailure || cause instanceof UnknownOutcome ? cause.issue : undefined;
    this.retryAt = cause instanceof TaskFailure ? cause.retryAt : isTransient(cause) ? retryAt : undefined;
  }
}

/** Runs a superstep's executors side by side. Each result is kept as it comes, so no sibling's failure undoes it. */
export async function runTasks(
  scope: Scope,
  graph: Graph,
  checkpoint: Checkpoint,
  runGraph: RunGraph,
): Promise<Outcomes> {
  const planned = plan(graph, checkpoint);
  if (planned.length > 1) setMaxListeners(0, scope.signal);
  const links = new Map<string, Link[]>();
  for (const { node } of planned) {
    const join = graph.joins.get(node.id);
    if (join && !links.has(node.id)) links.set(node.id, await linksInto(join, scope));
  }
  let unfinished = planned.length;
  const slices = new Slices(TASKS_PER_TURN);
  const results = await Promise.allSettled(
    planned.map(async ({ task, node }): Promise<[string, Outcome]> => {
      const turn = slices.next();
      if (turn) await turn;
      const key = taskKey(task);
      const notes = scope.notebook.of(scope.prefix + key);
      const work = { task, node, state: checkpoint.state, links: links.get(node.id) };
      const outcome = notes.get<Outcome>(OUTCOME) ?? (await runTask(scope, graph, work, runGraph));
      notes.set(OUTCOME, outcome);
      if (--unfinished > 0) await notes.save();
      return [key, outcome];
    }),
  );
  const failures = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  // A failure that needs a person says more than one that will be retried.
  if (failures.length > 0) throw failures.find((failure) => failure.retryAt === undefined) ?? failures[0];
  return new Map(results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])));
}

/** What commits with a superstep besides its checkpoint: its tasks' notes go, and what they have to tell is queued. */
export function finishTasks({ core, run, shown, notebook, prefix }: Scope, outcomes: Outcomes): Statement[] {
  return [...outcomes].flatMap(([key, outcome]) => {
    const statements = notebook.of(prefix + key).discard(outcome.kind === "suspended");
    for (const [index, telling] of outcome.kind === "done" ? outcome.told.entries() : []) {
      core.events.emit(run.id, { type: "message", ...telling });
      if (shown)
        statements.push(
          core.outbox.put(
            tellNotice(run.id, `${run.id} ${prefix}${key} ${index}`, telling, core.outbox.nextPosition()),
          ),
        );
    }
    return statements;
  });
}

/** After the graph refused a superstep's results: the tasks at fault will run again, and the others will not. */
export async function keepBlameless({ notebook, prefix }: Scope, outcomes: Outcomes, error: unknown): Promise<void> {
  if (!(error instanceof GraphFault)) return;
  const blamed = new Set(error.code === "changed-code" ? [] : error.blamed);
  await Promise.all(
    [...outcomes.keys()].map((key) => {
      const notes = notebook.of(prefix + key);
      if (blamed.has(key)) {
        notes.delete(OUTCOME);
        notes.forgetUnpinned();
      }
      return notes.save();
    }),
  );
}

async function runTask(scope: Scope, graph: Graph, work: Work, runGraph: RunGraph): Promise<Outcome> {
  const { clock, events } = scope.core;
  const { node } = work;
  const notes = scope.notebook.of(scope.prefix + taskKey(work.task));
  for (;;) {
    const { count, notBefore, pause: whole = Infinity } = notes.get<Failures>(FAILURES) ?? { count: 0, notBefore: 0 };
    if (notBefore > clock.now()) {
      // No longer than the whole pause, in case the clock has been set back.
      await clock
        .sleep(Math.min(notBefore - clock.now(), whole), AbortSignal.any([scope.signal, scope.closing]))
        .catch(() => {
          throw new Interruption();
        });
    }
    scope.signal.throwIfAborted();
    const which = { node: node.id, attempt: count + 1 };
    events.emit(scope.run.id, { type: "executor.started", ...which });
    const at = clock.now();
    let span: string | undefined;
    const log = (ending: Pick<LogEntry, "error" | "paused">): void => {
      if (!scope.outermost) logStep(scope, notes, { at, ms: clock.now() - at, span, ...ending });
    };
    try {
      const outcome = await traceAttempt(scope, { links: work.links, ...which }, (spanId) => {
        span = spanId;
        return attempt(scope, work, runGraph);
      });
      log(outcome.kind === "suspended" ? { paused: true } : {});
      events.emit(scope.run.id, { type: "executor.ended", ...which });
      return outcome;
    } catch (error) {
      scope.signal.throwIfAborted();
      if (error instanceof Interruption) throw error;
      log({ error: messageOf(error) });
      events.emit(scope.run.id, { type: "executor.failed", ...which, error: messageOf(error) });
      // The step is not at fault for these two, so they are no attempts of its own, and no join goes on without it.
      if (isStorageOutage(error)) throw error;
      if (error instanceof CountersignError && error.code === DAILY_TOKENS) {
        await notes.save();
        throw new TaskFailure(node.id, error, clock.now() + (isTransient(error) ? error.retryAfterMs : 0));
      }
      const pause = pauseAfter(error, which.attempt, node.backoffMs);
      const failure = new TaskFailure(node.id, error, clock.now() + pause);
      const needsPerson = [EFFECT_UNKNOWN, "limit", "changed-code"].includes(failure.code);
      const attempts =
        node.attempts ?? (isTransient(error) && pause <= LONGEST_QUIET_PAUSE ? ATTEMPTS_IF_TRANSIENT : 1);
      const again = !needsPerson && which.attempt < attempts;

      if (failure.retryAt === undefined && !needsPerson) notes.forgetUnpinned();
      notes.set(FAILURES, { count: which.attempt, notBefore: again ? clock.now() + pause : 0, pause });
      await notes.save();
      if (again) continue;

      const status = failure.code === "timeout" ? "timed-out" : "failed";
      if (!needsPerson && excusingJoin(graph, node.id, status) && (await isExcusable(scope, work, error)))
        return { kind: "missing", status, error: messageOf(error) };
      throw failure;
    }
  }
}

/** A join goes on without a step that failed, but not without a fault of the graph, the database or an effect. */
async function isExcusable({ core, run, prefix }: Scope, { task }: Work, error: unknown): Promise<boolean> {
  let root = error;
  while (root instanceof TaskFailure) root = root.cause;
  if (root instanceof GraphFault || isStorageError(root)) return false;
  const effects = await listEffects(core.db, run.id);
  return !effects.some(({ path, status }) => status === "begun" && path.startsWith(`${prefix}${taskKey(task)}/`));
}

function isTransient(error: unknown): error is StepError {
  return error instanceof StepError && error.transient;
}
