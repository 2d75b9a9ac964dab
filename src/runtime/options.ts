import type { Person, Policy } from "../review/policy.js";
import type { Publication, Receipt, Services } from "../workflow/context.js";
import type { Graph } from "../workflow/graph.js";
import type { Clock } from "./clock.js";

/** Says who a person is. If it throws, their approval does not count. */
export interface Directory {
  /** `among` holds the approvers that the policy names, people and groups alike. */
  lookUp(id: string, among: readonly string[]): Promise<Person>;
}

export interface Publisher {
  /** Publishes once per key, however often it is called. */
  publish(runId: string, key: string, publication: Publication, signal: AbortSignal): Promise<Receipt>;
}

/** The part of a pino logger that is used. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface WorkflowSettings {
  review?: Policy & { channel?: string };
  publish?: { channel?: string };
}

/** Per million tokens, by model. */
export type Prices = Record<string, { input: number; output: number }>;

export interface RuntimeOptions extends Services {
  /** A SQLite file's path, or ":memory:". */
  database: string;
  workflows: readonly { graph: Graph }[];
  /** By workflow name. */
  settings?: Record<string, WorkflowSettings>;
  /** By default everyone is a full member, in no group. */
  directory?: Directory;
  /** Where `ctx.publish` posts. */
  publisher?: Publisher;
  prices?: Prices;
  /** Tells workflows that nothing real may be touched. */
  rehearsal?: boolean;
  clock?: Clock;
  log?: Logger;
}
