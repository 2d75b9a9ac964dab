import type { Span } from "@opentelemetry/api";
import type { RequestHead } from "../review/request.js";
import { type AuditEvent, appendAudit } from "../store/audit.js";
import { loadCheckpoint, saveCheckpoint } from "../store/checkpoints.js";
import type { Statement } from "../store/database.js";
import { isForgotten } from "../store/erasure.js";
import type { History } from "../store/history.js";
import { openRequests } from "../store/requests.js";
import type { RunStore } from "../store/run-store.js";
import { hasEnded, type Run, type RunStatus, type Stall } from "../store/runs.js";
import type { Checkpoint } from "../workflow/checkpoint.js";
import { CountersignError } from "../workflow/errors.js";
import type { RunEventBody } from "./events.js";

/** A run as it was last committed. The rest is read only when needed, so that damage to it can be reported. */
export interface Snapshot {
  run: Run;
  checkpoint?: Checkpoint;
  /** Its open requests, some with their content. */
  open?: RequestHead[];
}

/** Everything that one commit does to one run. Nothing happens until the ledger commits it. */
export class Change {
  readonly run: Run;
  readonly store: RunStore;
  readonly now: number;
  readonly statements: Statement[] = [];
  /** Emitted once the commit is on disk. */
  readonly events: RunEventBody[] = [];
  /** Runs that start in the same commit. */
  readonly children: Change[] = [];
  /** Requests as this change leaves them, by ordinal. The database does not show that yet. */
  readonly requests = new Map<number, RequestHead>();
  /** Whether people looking at the run's cards should see a difference. */
  visible = false;
  /** Made by the worker that drives the run, which needs no waking. */
  byDriver = false;
  /** Of a change that starts the run's trace. It ends, and so is exported, only once the commit is on disk. */
  span: Span | undefined;
  readonly #base: Snapshot;
  #next: Checkpoint | undefined;

  constructor(base: Snapshot, store: RunStore, now: number) {
    this.#base = base;
    this.run = { ...base.run, version: base.run.version + 1 };
    this.store = store;
    this.now = now;
  }

  get snapshot(): Snapshot {
    const { checkpoint, open } = this.#base;
    return { run: this.run, checkpoint: this.#next ?? checkpoint, open: open && this.#stillOpen(open) };
  }

  get isEmpty(): boolean {
    return this.statements.length === 0 && this.events.length === 0 && !this.visible && !this.isClaim;
  }

  get isClaim(): boolean {
    return this.run.fence === this.run.version;
  }

  /** The number that this change's checkpoint gets. */
  get nextStep(): number {
    return this.#base.run.step + 1;
  }

  async checkpoint(): Promise<Checkpoint> {
    if (this.#next) return this.#next;
    if (isForgotten(this.run))
      throw new CountersignError("forgotten", "This run has been forgotten: its content is erased.");
    this.#base.checkpoint ??= (await loadCheckpoint(this.store, this.run.step)).checkpoint;
    return this.#base.checkpoint;
  }

  async openRequests(): Promise<RequestHead[]> {
    this.#base.open ??= this.#base.run.requestCount > 0 ? await openRequests(this.store) : [];
    return this.#stillOpen(this.#base.open);
  }

  #stillOpen(before: RequestHead[]): RequestHead[] {
    const all = [...before.filter(({ ordinal }) => !this.requests.has(ordinal)), ...this.requests.values()];
    return all.filter(({ status }) => status === "open").sort((a, b) => a.ordinal - b.ordinal);
  }

  saveCheckpoint(checkpoint: Checkpoint, history?: History): void {
    this.#next = checkpoint;
    this.run.step = this.nextStep;
    this.write(saveCheckpoint(this.store, this.run.step, this.now, checkpoint, history));
  }

  write(statements: Statement[]): void {
    for (const statement of statements) this.statements.push(statement);
  }

  audit(event: AuditEvent): void {
    this.statements.push(appendAudit(this.run, this.now, event));
  }

  refuseIfHeld(): void {
    if (!this.run.stall?.hold) return;
    const advice = "An admin has to check what happened to it since, and then release or cancel it.";
    throw new CountersignError("held", `This run is held, because the database was restored from a backup. ${advice}`);
  }

  setStatus(status: Exclude<RunStatus, "stalled">, by?: string): void {
    const { run } = this;
    if (status !== "cancelled") this.refuseIfHeld();
    if (run.status === "stalled" || hasEnded(status)) this.visible = true;
    if (run.status !== status) run.since = this.now;
    if (status !== "running") run.activity = undefined;
    Object.assign(run, { status, stall: undefined, wakeAt: undefined });
    if (status === "waiting") this.events.push({ type: "run.waiting" });
    if (!hasEnded(status)) return;
    this.audit({ kind: `run.${status}`, actor: by });
    this.events.push({ type: "run.ended", status });
  }

  /** With `wakeAt`, the run tries again by itself at that time. */
  stall(stall: Stall, wakeAt?: number): void {
    const { run } = this;
    // Another stall in its place could be retried, which would end the hold.
    if (run.stall?.hold && !stall.hold) return;
    if (run.stall?.message !== stall.message) {
      this.visible = true;
      this.audit({
        kind: "run.stalled",
        facts: { cause: stall.cause, node: stall.node },
        content: { message: stall.message },
      });
    }
    if (run.status !== "stalled") run.since = this.now;
    Object.assign(run, { status: "stalled", stall, wakeAt, activity: undefined });
    this.events.push({ type: "run.stalled", stall });
  }
}
