import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { REVIEW, type Task } from "./checkpoint.js";
import { messageOf } from "./errors.js";
import { GraphFault } from "./fault.js";
import type { Graph, Node } from "./graph.js";
import { type Json, storable } from "./json.js";

/** Parses a copy, so that a schema which mutates or passes objects through shares nothing with the original. */
export function parseValue(schema: z.ZodType, value: Json, what: string, node?: string): Json {
  try {
    return storable(schema.parse(storable(value)), "The parsed value");
  } catch (cause) {
    const problem = cause instanceof z.core.$ZodError ? describeIssues(cause) : messageOf(cause);
    throw new GraphFault("bad-message", `${what} is not valid: ${problem}`, node, { cause });
  }
}

export function describeIssues(error: z.core.$ZodError): string {
  return error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

function parsesTo(schema: z.ZodType, value: Json, expected: Json): boolean {
  try {
    return isDeepStrictEqual(parseValue(schema, value, "The value"), expected);
  } catch {
    return false;
  }
}

/** A message as its target will receive it. This is the one parse whose result is used. */
export function admit(node: Node, message: Json): Pick<Task, "input" | "sent"> {
  const input = parseValue(node.input, message, `The input of "${node.id}"`, node.id);
  // A transformed value cannot be checked by parsing it again, so its original is kept for that.
  const stable = isDeepStrictEqual(input, message) || parsesTo(node.input, input, input);
  return stable ? { input } : { input, sent: message };
}

/** The task's node, provided that today's code would still hand it exactly the stored value. */
export function nodeFor(graph: Graph, task: Task): Node {
  const node = graph.nodes.get(task.node);
  if (!node) throw changedCode(graph, `it no longer has the node "${task.node}"`, task.node);
  // An executor would pass the subject on, whatever the answer was.
  if (node.kind !== "review" && task.answers?.[REVIEW] !== undefined)
    throw changedCode(graph, `"${task.node}" has been answered, and is no longer a review`, task.node);
  if (!parsesTo(node.input, task.sent === undefined ? task.input : task.sent, task.input)) {
    throw changedCode(graph, `the schema of "${task.node}" now refuses or alters its stored input`, task.node);
  }
  return node;
}

export function changedCode(graph: Graph, detail: string, node: string): GraphFault {
  const message = `The workflow "${graph.name}" has changed: ${detail}. The run goes on once that code is back.`;
  return new GraphFault("changed-code", message, node);
}
