import { Rejection } from "../../workflow/errors.js";
import type { Json } from "../../workflow/json.js";
import { type Approve, type Asked, type Decided, decide } from "./decide.js";

/** The part of a workflow, and of its run in memory, that an agent needs when there is no runtime around it. */
interface Runnable {
  run(input: unknown, options: object): Promise<Progress>;
}

interface Progress {
  status: string;
  requests: (Asked & { id: string })[];
  outputs: Json[];
  respond(id: string, response: Decided): Promise<Progress>;
}

export function isWorkflow(askable: object): askable is Runnable {
  return "graph" in askable && "run" in askable;
}

/** Runs it in memory, putting its reviews to the caller. */
export async function runWorkflow(
  workflow: Runnable,
  input: unknown,
  options: object,
  approve: Approve | undefined,
): Promise<Json[]> {
  let run = await workflow.run(input, options);
  let reason = "";
  for (let [request] = run.requests; request; [request] = run.requests) {
    const decided = await decide(request, approve);
    reason = decided.feedback;
    run = await run.respond(request.id, decided);
  }
  if (run.status === "rejected") throw new Rejection(reason);
  return run.outputs;
}
