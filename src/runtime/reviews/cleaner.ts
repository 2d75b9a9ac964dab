import type { Run } from "../../store/runs.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Graph } from "../../workflow/graph.js";
import type { Core } from "../core.js";

/** What cleans the text in an answer to this run. Where only another replica knows how, it refuses all text. */
export async function cleanerOf({ graphs, replicas }: Core, { workflow }: Run): Promise<Graph["clean"]> {
  const graph = graphs.get(workflow);
  if (graph || !(await replicas.haveBetter({ workflow }))) return graph?.clean;
  return () => {
    const message = `This replica lacks the workflow "${workflow}", so it cannot take text for it. Send it to one that has it.`;
    throw new CountersignError("other-replica", message);
  };
}
