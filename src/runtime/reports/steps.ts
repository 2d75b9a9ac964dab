import type { RequestHead } from "../../review/request.js";
import { loadCheckpoint } from "../../store/checkpoints.js";
import { isForgotten } from "../../store/erasure.js";
import { type LogEntry, loadHistory, type TaskRecord } from "../../store/history.js";
import { allRequests } from "../../store/requests.js";
import type { RunStore } from "../../store/run-store.js";
import { hasEnded, type Run } from "../../store/runs.js";
import { REVIEW, type Task, taskKey } from "../../workflow/checkpoint.js";
import type { ModelExchange } from "../../workflow/context.js";
import type { ReviewPort } from "../../workflow/graph.js";
import type { Json, JsonObject } from "../../workflow/json.js";
import { Notebook } from "../step/notebook.js";
import { Slices } from "../work/slices.js";
import { CHECKPOINTS_PER_TURN, iso } from "./views.js";

/** `failed`: a join went on without it. `abandoned`: the run ended first. */
type StepStatus = "running" | "waiting" | "stalled" | "done" | "failed" | "rejected" | "abandoned";

interface Timed {
  startedAt: string;
  ms: number;
  error?: string;
}

/** One message's way through one node, over all of its attempts and pauses. */
export interface Step {
  /** `node#visit`, unique in the run. */
  task: string;
  node: string;
  status: StepStatus;
  /** The newest checkpoint at which it was still to finish. */
  checkpoint: number;
  input: Json;
  /** What it returned or sent. For a review, the decision. */
  sent: Json[];
  outputs: Json[];
  /** The state that it set, by `owner:name`. Shared state has no owner. */
  writes: JsonObject;
  /** The nodes that its messages went to, and for a review the port that they left by. */
  to: string[];
  port?: ReviewPort;
  attempts: (Timed & { paused?: true })[];
  calls: (Timed & ModelExchange)[];
  usage: { inputTokens: number; outputTokens: number };
  /** How long its attempts took, or for a review how long it was open. */
  ms: number;
}

/**
 * The steps that finished after the checkpoint `after` and by `until`, in that order.
 * If `until` is the run's newest checkpoint, the unfinished ones follow.
 */
export async function describeSteps(store: RunStore, run: Run, after = 0, until = run.step): Promise<Step[]> {
  if (isForgotten(run)) return [];
  const notebook = await Notebook.open(store);
  const reviews = new Map(
    (await allRequests(store)).flatMap((each) => (each.name === REVIEW ? [[each.task, each]] : [])),
  );
  const tasksAt = async (step: number): Promise<Task[]> => (await loadCheckpoint(store, step)).checkpoint.tasks;

  const steps: Step[] = [];
  let before = await tasksAt(after);
  const slices = new Slices(CHECKPOINTS_PER_TURN);
  for (let step = after; step < until; step++) {
    await slices.next();
    const [history, tasks] = [await loadHistory(store, step + 1), await tasksAt(step + 1)];
    const unfinished = new Set(tasks.map(taskKey));
    for (const task of before) {
      const key = taskKey(task);
      if (unfinished.has(key)) continue;
      const [record, review] = [history[key], reviews.get(key)];
      if (review?.answer) steps.push({ ...stepOf(task, step, "done", record ?? {}), ...decisionOf(review) });
      else if (record) steps.push(stepOf(task, step, record.ending ?? "done", record));
      else steps.push(stepOf(task, step, "abandoned", { log: notebook.of(key).log }));
    }
    before = tasks;
  }
  for (const task of until === run.step ? before : []) {
    const notes = notebook.of(taskKey(task));
    steps.push(stepOf(task, until, standingOf(run, task, notes.hasOutcome), { log: notes.log }));
  }
  return steps;
}

function standingOf({ status }: Run, { parked }: Task, hasOutcome: boolean): StepStatus {
  if (hasEnded(status)) return "abandoned";
  if (parked) return "waiting";
  if (hasOutcome) return "done";
  return status === "stalled" ? "stalled" : "running";
}

function stepOf(task: Task, checkpoint: number, status: StepStatus, record: TaskRecord): Step {
  const { log = [], sent = [], outputs = [], writes = {}, to = [], port } = record;
  const attempts = log.flatMap((entry) => (entry.call ? [] : { ...timed(entry), paused: entry.paused }));
  const calls = log.flatMap((entry) => (entry.call ? { ...timed(entry), ...entry.call } : []));
  const tokens = (kind: keyof Step["usage"]): number => calls.reduce((sum, { usage }) => sum + (usage?.[kind] ?? 0), 0);
  return {
    task: taskKey(task),
    node: task.node,
    status,
    checkpoint,
    input: task.input,
    sent,
    outputs,
    writes,
    to: [...new Set(to)],
    port,
    attempts,
    calls,
    usage: { inputTokens: tokens("inputTokens"), outputTokens: tokens("outputTokens") },
    ms: attempts.reduce((sum, { ms }) => sum + ms, 0),
  };
}

function timed({ at, ms, error }: LogEntry): Timed {
  return { startedAt: iso(at), ms, error };
}

function decisionOf({ answer, openedAt }: RequestHead): Partial<Step> {
  if (!answer) return {};
  const { decision, feedback, by, at } = answer;
  // Feedback that was typed during a revision is older than the version that it closes.
  const ms = Math.max(0, at - openedAt);
  return { status: decision === "reject" ? "rejected" : "done", sent: [{ decision, feedback, by, at: iso(at) }], ms };
}
