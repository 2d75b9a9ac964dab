import { explain, type Refusal } from "../review/refusal.js";
import { type AuditEntry, auditOf } from "../store/audit.js";
import { Damaged } from "../store/database.js";
import { isForgotten } from "../store/erasure.js";
import { openDatabase } from "../store/open.js";
import { listRuns } from "../store/run-lists.js";
import { hasEnded, type RunStatus } from "../store/runs.js";
import { type Duration, milliseconds } from "../workflow/duration.js";
import { CountersignError } from "../workflow/errors.js";
import { type Json, storable } from "../workflow/json.js";
import { exportAudit, forgetRuns, sealRuns, type Verification, verifyDatabase } from "./audit/index.js";
import { cancel, draftRun, type RetryOptions, retry, type StartOptions } from "./control.js";
import { diagnose } from "./diagnosis.js";
import { Engine } from "./engine.js";
import { type RunEvent, settles } from "./events.js";
import { release } from "./hold.js";
import type { RuntimeOptions } from "./options.js";
import { listStalled, type StalledRun } from "./reports/stalled.js";
import { describeSteps, type Step } from "./reports/steps.js";
import {
  type CheckpointSummary,
  describeCheckpoints,
  describeOpenRequests,
  type RunSummary,
  type RunView,
  summarise,
} from "./reports/views.js";
import { type ResumeOptions, resume } from "./resume.js";
import { type Response, respond } from "./reviews/respond.js";
import { applyPolicy, handOver, nameStandIn, nudge, reassign, steward } from "./reviews/stewardship.js";
import { supply } from "./reviews/supply.js";

export type RespondResult = { accepted: true } | { accepted: false; reason: Refusal["reason"]; message: string };

export async function openRuntime({ database, ...options }: RuntimeOptions): Promise<Runtime> {
  const db = await openDatabase(database, "driver");
  try {
    const engine = new Engine(db, options);
    await engine.drive();
    return new Runtime(engine);
  } catch (error) {
    await db.close();
    throw error;
  }
}

/** Runs workflows on a database. Every call that changes something is on disk when it resolves. */
export class Runtime {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async start(workflow: string, input: unknown, options: Pick<StartOptions, "by" | "title">): Promise<{ id: string }> {
    const change = await draftRun(this.#open, workflow, input, { by: options?.by, title: options?.title });
    await this.#open.ledger.commit(change);
    return { id: change.run.id };
  }

  /** A response that does not count is no error: the result says why. */
  async respond(requestId: string, response: Response): Promise<RespondResult> {
    const verdict = await respond(this.#open, requestId, response);
    if (verdict.kind !== "refuse") return { accepted: true };
    return { accepted: false, reason: verdict.refusal.reason, message: explain(verdict.refusal) };
  }

  /** Answers a question that was put to the run's caller. It cannot answer one that was put to people. */
  supply(id: string, value: unknown, { by }: { by: string }): Promise<void> {
    return this.#open.ledger.change(id, (change) => supply(this.#engine, change, value, by));
  }

  /** The run as soon as it waits, stalls or ends. */
  async settled(id: string): Promise<RunView> {
    const { events, ledger } = this.#open;
    let heard = (): void => {};
    const stop = events.listen(id, (event) => {
      if (!event || settles(event)) heard();
    });
    const wait = async (): Promise<RunView> => {
      const next = new Promise<void>((resolve) => {
        heard = resolve;
      });
      return (await this.#view(id, { unlessRunning: true })) ?? next.then(wait);
    };
    return ledger.keepInMemory(id, wait).finally(stop);
  }

  async getRun(id: string): Promise<RunView> {
    return (await this.#view(id, { unlessRunning: false })) as RunView;
  }

  /** Oldest first: with a status, by how long they have had it. */
  async listRuns({
    status,
    limit = 50,
    newestFirst,
  }: {
    status?: RunStatus;
    limit?: number;
    newestFirst?: boolean;
  } = {}): Promise<RunSummary[]> {
    return (await listRuns(this.#open.db, { status, limit, newestFirst })).map(summarise);
  }

  /** Runs with a fault, then those that have waited for longer than `after`. */
  listStalled({
    after = "24h",
    limit = 50,
    offset,
  }: {
    after?: Duration;
    limit?: number;
    offset?: number;
  } = {}): Promise<StalledRun[]> {
    return listStalled(this.#open.db, this.#open.clock.now() - milliseconds(after), { limit, offset });
  }

  /** What happens from this call on: in one run until it ends, or with no id in all runs until the runtime closes. */
  events(id?: string): AsyncIterable<RunEvent> {
    const engine = this.#open;
    const stream = engine.events.stream(id, ({ type }) => id !== undefined && type === "run.ended");
    if (id === undefined) return stream;
    // Whoever reads the stream gets the error. Until then it must not bring the process down.
    stream.on("error", () => {});
    engine.ledger
      .change(id, ({ run }) => hasEnded(run.status))
      .then(
        (ended) => ended && stream.push(null),
        (error) => stream.destroy(error),
      );
    return stream;
  }

  retry(id: string, options: RetryOptions): Promise<void> {
    return this.#open.ledger.change(id, (change) => retry(change, options));
  }

  cancel(id: string, { by }: { by: string }): Promise<void> {
    return this.#open.ledger.change(id, (change) => cancel(this.#engine, change, by));
  }

  /** Lets a run that is held after a restore go on from where the backup has it. Check first what it did since. */
  release(id: string, { by }: { by: string }): Promise<void> {
    return this.#open.ledger.change(id, (change) => release(change, by));
  }

  /** Reminds those whom a request waits for. */
  nudge(requestId: string, { by }: { by: string }): Promise<void> {
    return steward(this.#open, requestId, nudge(by));
  }

  /** An approver lets someone else answer this request in their name. The two share one vote. */
  handOver(requestId: string, { by, to }: { by: string; to: string }): Promise<void> {
    return steward(this.#open, requestId, handOver(by, to));
  }

  /** Gives the request's current stage other approvers. */
  reassign(requestId: string, { by, to }: { by: string; to: string[] }): Promise<void> {
    return steward(this.#open, requestId, reassign(by, to));
  }

  /** Puts an open request under today's settings, and voids its approvals so far. */
  applyPolicy(requestId: string, { by }: { by: string }): Promise<void> {
    return steward(this.#open, requestId, applyPolicy(by));
  }

  /** Names who answers for `principal` until a time. With no stand-in, ends that. */
  setStandIn(principal: string, named?: { standIn: string; until: Date }): Promise<void> {
    return nameStandIn(this.#open, principal, named && { ...named, until: named.until.getTime() });
  }

  checkpoints(id: string): Promise<CheckpointSummary[]> {
    return this.#open.ledger.change(id, ({ store, run }) => describeCheckpoints(store, run));
  }

  /** What each step was given and did, in the order in which they finished. The unfinished ones come last. */
  async steps(id: string): Promise<Step[]> {
    const { ledger } = this.#open;
    // The ledger weighs a run when it lets go of it, which has to be after all this has been read.
    return ledger.keepInMemory(id, async () => {
      const { run, store } = await ledger.change(id, (change) => change);
      return describeSteps(store, run);
    });
  }

  /** Starts a new run from a checkpoint of this one, which is cancelled if it is still open. */
  resume(id: string, options: ResumeOptions): Promise<{ id: string }> {
    return this.#open.ledger.change(id, async (change) => {
      const child = await resume(this.#engine, change, options);
      return { id: child.run.id };
    });
  }

  audit(id: string): Promise<AuditEntry[]> {
    return this.#open.ledger.change(id, ({ store }) => auditOf(store.db, id));
  }

  /** The record as lines of JSON: all of it, one run's, or that of the runs active in a period. */
  exportAudit(scope?: { run?: string; from?: Date; to?: Date }): AsyncIterable<string> {
    return exportAudit(
      this.#open.db,
      scope && { run: scope.run, from: scope.from?.getTime(), to: scope.to?.getTime() },
    );
  }

  /** Checks every chain, and with a seal that was kept elsewhere, that nothing before it was cut off or rewritten. */
  verifyAudit({ seal }: { seal?: string } = {}): Promise<Verification> {
    return verifyDatabase(this.#open.db, seal);
  }

  /** Seals the record now. Keep the token outside the database. */
  sealAudit(): Promise<string | undefined> {
    return sealRuns(this.#open.db, this.#open.clock);
  }

  /** Erases the content of ended runs for good. Their audit chains stay verifiable. */
  async forget(ids: string[], { by }: { by: string }): Promise<void> {
    await forgetRuns(this.#open, ids, by);
  }

  /** Running steps get a grace period. What is left goes on at the next open. */
  close({ grace = "10s" }: { grace?: Duration } = {}): Promise<void> {
    return this.#engine.close(milliseconds(grace));
  }

  get #open(): Engine {
    if (this.#engine.isClosed) throw new CountersignError("closed", "The runtime has been closed.");
    return this.#engine;
  }

  #view(id: string, { unlessRunning }: { unlessRunning: boolean }): Promise<RunView | undefined> {
    return this.#open.ledger.change(id, async (change) => {
      const unsaved = this.#engine.driver.unsaved.get(id);
      const stall = unsaved === undefined ? undefined : diagnose(unsaved).stall;
      if (unlessRunning && !stall && change.run.status === "running") return undefined;
      const summary = summarise(stall ? { ...change.run, status: "stalled", stall } : change.run);
      if (isForgotten(change.run)) return { ...summary, requests: [], outputs: [] };
      try {
        const outputs = storable((await change.checkpoint()).outputs) as Json[];
        const requests = hasEnded(summary.status) ? [] : await describeOpenRequests(change);
        return Object.assign(summary, { requests, outputs });
      } catch (error) {
        if (!(error instanceof Damaged) || hasEnded(summary.status)) throw error;
        change.stall({ cause: error.code, message: error.message });
        return { ...summarise(change.run), requests: [], outputs: [] };
      }
    });
  }
}
