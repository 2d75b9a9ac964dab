import type { NewReview, Review, Version } from "./api/review-schemas.js";
import type { NewRun, RunView } from "./api/run-schemas.js";

/** What MCP tools and `countersign ask` do, whether in the server's process or over HTTP. */
export interface Operations {
  requestReview(review: NewReview, key?: string): Promise<Review>;
  awaitReview(id: string, seconds: number): Promise<Review>;
  submitVersion(id: string, version: number, text: Version): Promise<Review>;
  cancelReview(id: string): Promise<Review>;
  startRun(run: NewRun, key?: string): Promise<RunView>;
  getRun(id: string): Promise<RunView>;
  listWorkflows(): Promise<{ workflows: object[] }>;
}
