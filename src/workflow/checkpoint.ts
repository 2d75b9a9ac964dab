import type { Telling } from "./context.js";
import type { MissingBranch, ReviewPort } from "./graph.js";
import type { Json, JsonObject } from "./json.js";
import type { TaskRequest } from "./request.js";

/** Where a message comes from, as far as later nodes need to know. */
export type Lineage = {
  /** The series whose revision it descends from. */
  revises?: string[];
  /** Which one it descends from, wherever a step sent several: "1/0/" is the first sent for the second. */
  item?: string;
  forks?: Fork[];
};

/** The way that a message took where a join's branches part: the step's `first` task, and its visit in this `round`. */
export type Fork = { first: string; target: string; item?: string; round: number; isRevised?: true };

/** One message on its way into one node. */
export type Task = Lineage & {
  node: string;
  /** Counts the node's messages in this run, from 1. */
  visit: number;
  input: Json;
  /** The message as sent, kept only when the node's schema transforms it. */
  sent?: Json;
  /** Names of its open requests. */
  open?: string[];
  /** Set while nothing has been answered since it last ran. */
  parked?: boolean;
  answers?: JsonObject;
};

/** The name under which a review node opens its request. */
export const REVIEW = "review";

/** One entry of the list that a fan-in delivers. */
export type Branch<T> =
  { source: string; status: "done"; value: T } | { source: string; status: MissingBranch; error: string };

/** A branch that has reached a join and waits for the others. */
export type Arrival = Lineage & { to: string; branch: Branch<Json> };

/** All that a graph needs in order to go on. */
export type Checkpoint = {
  tasks: Task[];
  arrivals: Arrival[];
  state: JsonObject;
  visits: Record<string, number>;
  outputs: Json[];
  /** The newest round of each branch that a revision has gone down again. */
  rounds?: Record<string, number>;
  /** Supersteps since the last human answer. */
  stretch: number;
  /** The reason given, once a rejection has ended the graph. */
  rejected?: string;
};

export type Send = { message: Json; to?: string };

/** How one task of a superstep came out. */
export type Outcome =
  | { kind: "done"; sends: Send[]; outputs: Json[]; writes: JsonObject; told: Telling[] }
  | { kind: "suspended"; requests: TaskRequest[] }
  | { kind: "rejected"; reason: string }
  | { kind: "missing"; status: MissingBranch; error: string };

/** The nodes that a task's messages went to, and for a review the port that they left by. */
export type Route = { to: string[]; port?: ReviewPort };

/** A new checkpoint, and the requests that open and close with it. */
export interface Transition {
  checkpoint: Checkpoint;
  /** `problem` says why an edit could not be applied, in which case the request shows the old subject again. */
  opened: (TaskRequest & { task: string; problem?: string })[];
  withdrawn: { task: string; name: string }[];
  /** By the task that sent along them. */
  routes?: ReadonlyMap<string, Route>;
}

export function taskKey({ node, visit }: Task): string {
  return `${node}#${visit}`;
}

/** Without an owner, the key of shared state. */
export function stateKey(name: string, owner = ""): string {
  return `${owner}:${name}`;
}
