import type { HumanReviewRequest } from "../../review/request.js";
import { awaited } from "../../review/seats.js";
import { loadCheckpoint } from "../../store/checkpoints.js";
import { withContent } from "../../store/requests.js";
import type { RunStore } from "../../store/run-store.js";
import type { Run, RunStatus, Stall } from "../../store/runs.js";
import { taskKey } from "../../workflow/checkpoint.js";
import { type Json, storable } from "../../workflow/json.js";
import type { Terms, View } from "../../workflow/request.js";
import type { Change } from "../change.js";
import { NO_USAGE } from "../limits/meter.js";
import { Slices } from "../work/slices.js";

/** A checkpoint holds all of a run's state, and reading many large ones takes long. */
export const CHECKPOINTS_PER_TURN = 20;

export interface RunSummary {
  id: string;
  workflow: string;
  title: string;
  requester: string;
  status: RunStatus;
  /** ISO 8601, like all times here. */
  startedAt: string;
  /** When it reached its status. */
  since: string;
  stall?: Stall;
  /** When a stalled run tries again by itself. */
  retryAt?: string;
  /** The run that this one was resumed from. */
  parent?: string;
  usage: { inputTokens: number; outputTokens: number; cost: number };
}

export type OpenRequest = HumanReviewRequest &
  Terms & {
    view: View;
    /** Whom it waits for now. Absent: any full member. */
    approvers?: string[];
    approvedBy: string[];
    openedAt: string;
    expiresAt?: string;
  };

export interface RunView<Output = Json> extends RunSummary {
  requests: OpenRequest[];
  outputs: Output[];
}

export interface CheckpointSummary {
  step: number;
  at: string;
  /** Tasks, as `node#visit`, that were ready to run, and those that waited for a person. */
  ready: string[];
  waiting: string[];
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

export function summarise(run: Run): RunSummary {
  const { id, workflow, title, requester, status, stall, parent, wakeAt } = run;
  const { inputTokens, outputTokens, cost } = run.usage ?? NO_USAGE;
  return {
    id,
    workflow,
    title,
    requester,
    status,
    startedAt: iso(run.createdAt),
    since: iso(run.since),
    ...(stall && { stall: stall.hold ? { cause: stall.cause, message: stall.message } : { ...stall } }),
    ...(stall && wakeAt !== undefined && { retryAt: iso(wakeAt) }),
    ...(parent && { parent }),
    usage: { inputTokens, outputTokens, cost },
  };
}

export async function describeOpenRequests(change: Change): Promise<OpenRequest[]> {
  const { run, store } = change;
  const requests = await Promise.all((await change.openRequests()).map((head) => withContent(store, head)));
  return requests.map((request) => {
    const { id, version, subject, digest, view, terms, votes, openedAt, expiresAt } = request;
    const approvers = awaited(request, run);
    const described = {
      id,
      version,
      subject,
      digest,
      view,
      approvers,
      approvedBy: votes.map(({ by }) => by),
      openedAt: iso(openedAt),
    };
    // A copy, so that what a caller does with it cannot reach the run.
    return storable(
      Object.assign(described, terms, expiresAt === undefined ? {} : { expiresAt: iso(expiresAt) }),
    ) as OpenRequest;
  });
}

export async function describeCheckpoints(store: RunStore, run: Run): Promise<CheckpointSummary[]> {
  const summaries: CheckpointSummary[] = [];
  const slices = new Slices(CHECKPOINTS_PER_TURN);
  for (let step = 0; step <= run.step; step++) {
    await slices.next();
    const { at, checkpoint } = await loadCheckpoint(store, step);
    const tasks = (parked: boolean): string[] =>
      checkpoint.tasks.filter((task) => Boolean(task.parked) === parked).map(taskKey);
    summaries.push({ step, at: iso(at), ready: tasks(false), waiting: tasks(true) });
  }
  return summaries;
}
