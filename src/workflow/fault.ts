import { CountersignError } from "./errors.js";

export type GraphFaultCode =
  "changed-code" | "bad-message" | "condition-failed" | "state-conflict" | "join-stuck" | "limit";

/** The graph cannot go on from its checkpoint. */
export class GraphFault extends CountersignError {
  override name = "GraphFault";
  readonly node: string | undefined;
  /** Tasks whose results led here. A retry runs them again and keeps the results of the others. */
  readonly blamed: string[] = [];

  constructor(code: GraphFaultCode, message: string, node?: string, options?: ErrorOptions) {
    super(code, message, options);
    this.node = node;
  }
}
