import type { RequestListener } from "node:http";
import type { Engine } from "../../runtime/engine.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Holds } from "./holds.js";

export interface ApiOptions {
  /** Answers Prometheus, if its exporter is on. */
  scrape?: RequestListener;
  engine: Engine;
  /** Aborts when the server begins to stop. */
  closing: AbortSignal;
  stalledAfter: number;
  /** Holds the webhooks' secrets. */
  env: Record<string, string | undefined>;
  /** Countersign's own version. */
  version: string;
  /** For workflows with no `review.channel`. Only the sandbox has one. */
  defaultChannel?: string;
  /** Where people can open one of a run's cards, once it has been posted. */
  cardUrl?(runId: string, card: number): Promise<string | undefined>;
}

/** What the endpoints share. */
export interface Api extends ApiOptions {
  runtime: Runtime;
  holds: Holds;
}
