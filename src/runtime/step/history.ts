import type { History, LogEntry, TaskRecord } from "../../store/history.js";
import type { Outcome, Transition } from "../../workflow/checkpoint.js";
import { cleanStrings, type Json } from "../../workflow/json.js";
import type { TaskNotes } from "./notebook.js";
import type { Scope } from "./scope.js";

/** Adds to the log of one of the run's own steps. It reaches the disk with whatever the step saves next. */
export function logStep(scope: Scope, notes: TaskNotes, { error, call, ...entry }: LogEntry): void {
  const texts = call && cleaned(scope, { messages: call.messages, answer: call.answer });
  notes.addToLog({ error: error && cleaned(scope, error), call: call && { ...call, ...texts }, ...entry });
}

/** What the tasks that a superstep finishes have done. Call it before their notes are discarded. */
export function recordTasks(scope: Scope, outcomes: ReadonlyMap<string, Outcome>): History {
  const history: History = {};
  for (const [task, outcome] of outcomes) {
    if (outcome.kind !== "suspended") history[task] = { log: scope.notebook.of(task).log, ...resultOf(scope, outcome) };
  }
  return history;
}

/** With the edges that each task's messages took, answered reviews included. */
export function withRoutes(history: History, { routes }: Transition): History | undefined {
  const all = { ...history };
  for (const [task, { to, port }] of routes ?? []) all[task] = { to, port, ...history[task] };
  return Object.keys(all).length > 0 ? all : undefined;
}

function resultOf(scope: Scope, outcome: Outcome): TaskRecord {
  if (outcome.kind !== "done") return { ending: outcome.kind === "rejected" ? "rejected" : "failed" };
  const { sends, outputs, writes } = outcome;
  return cleaned(scope, {
    sent: sends.length > 0 ? sends.map(({ message }) => message) : undefined,
    outputs: outputs.length > 0 ? outputs : undefined,
    writes: Object.keys(writes).length > 0 ? writes : undefined,
  });
}

/** A prompt, or a message that its target's schema strips, may hold what is stored nowhere else. */
function cleaned<T>({ core, run }: Scope, value: T): T {
  const clean = core.graphs.get(run.workflow)?.clean;
  return clean ? (cleanStrings(value as Json, clean) as T) : value;
}
