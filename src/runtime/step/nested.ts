import { type Checkpoint, type Transition, taskKey } from "../../workflow/checkpoint.js";
import { Rejection, StepError, Suspension } from "../../workflow/errors.js";
import { GraphFault } from "../../workflow/fault.js";
import { type Json, storable } from "../../workflow/json.js";
import { answer, apply, begin, phaseOf } from "../../workflow/superstep.js";
import type { AttemptState, GraphCall } from "./host.js";
import type { Scope } from "./scope.js";
import { finishTasks, keepBlameless, runTasks } from "./tasks.js";

export const MAX_NESTING = 32;

/** A nested graph's checkpoint, kept among the notes of the step that runs it. */
type Nested = { checkpoint: Checkpoint; open: Transition["opened"] };

/** Runs a graph inside a step, on the same supersteps as any other. Its open requests become the step's own. */
export async function runNested(state: AttemptState, { name, graph, input, beforeEffect }: GraphCall): Promise<Json[]> {
  const { notes, task } = state;
  const depth = (state.scope.depth ?? 0) + 1;
  if (depth > MAX_NESTING)
    throw new StepError(
      "too-deep",
      `Workflows can be nested ${MAX_NESTING} deep at most. Does "${graph.name}" ask itself without end?`,
    );
  const scope: Scope = {
    outermost: notes,
    ...state.scope,
    beforeEffect,
    depth,
    outerTimer: state.timer,
    signal: state.control.signal,
    prefix: `${state.path}/${name}/`,
  };
  const outerName = (request: { task: string; name: string }): string => `${name}/${request.task}/${request.name}`;
  state.trail.pin();

  let nested = notes.get<Nested>(name) ?? follow([], begin(graph, input));
  for (const request of nested.open) {
    const given = task.answers?.[outerName(request)];
    if (given === undefined) continue;
    const open = nested.open.filter((other) => other !== request);
    nested = { checkpoint: answer(nested.checkpoint, request.task, request.name, given), open };
  }

  while (phaseOf(nested.checkpoint) === "running") {
    const { checkpoint } = nested;
    const outcomes = await runTasks(scope, graph, checkpoint, runNested).catch((error) => {
      // Only a person gets past a limit, and their Retry starts a new stretch.
      if (error instanceof GraphFault && error.code === "limit")
        notes.set(name, { ...nested, checkpoint: { ...checkpoint, stretch: 0 } });
      throw error;
    });
    try {
      nested = follow(nested.open, apply(graph, checkpoint, outcomes));
    } catch (error) {
      await keepBlameless(scope, outcomes, error);
      throw error;
    }
    scope.signal.throwIfAborted();
    notes.set(name, nested);
    await notes.save(finishTasks(scope, outcomes));
  }

  notes.set(name, nested);
  const { rejected, outputs } = nested.checkpoint;
  if (rejected !== undefined) throw new Rejection(rejected);
  if (nested.open.length === 0) return storable(outputs) as Json[];
  for (const open of nested.open) {
    const series = `${taskKey(task)}/${name}/${open.series}`;
    state.requests.set(outerName(open), { name: outerName(open), series, request: open.request });
  }
  throw new Suspension();
}

function follow(open: Nested["open"], { checkpoint, opened, withdrawn }: Transition): Nested {
  const kept = open.filter(
    (request) => !withdrawn.some(({ task, name }) => task === request.task && name === request.name),
  );
  return { checkpoint, open: [...kept, ...opened] };
}
