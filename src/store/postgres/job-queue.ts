import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  createPostgresBackend,
  DelayedError,
  type Job,
  type PostgresConnectionOptions,
  type PostgresQueueBackend,
  Queue,
  Worker,
} from "bullmq";
import type { Pool } from "pg";
import { detached } from "../../telemetry/context.js";
import type { Work, WorkQueue } from "../fleet.js";

/** A replica that dies or freezes loses its jobs within about the sum of these. */
const LOCK_FOR = 4000;
const LOOK_FOR_DEAD_EVERY = 1000;
const PASS_AFTER = 100;
const EVENTS_KEPT = 1000;

type Jobs = Queue<null, void, string, null, void, string, PostgresQueueBackend, PostgresConnectionOptions>;
type Taker = Worker<null, void, string, PostgresQueueBackend, number, PostgresConnectionOptions>;

interface Call {
  /** And not just offered. */
  isKick: boolean;
  isUrgent: boolean;
}

export interface JobQueueOptions {
  name: string;
  atOnce: number;
  work: Work;
  edition: number;
  pool: Pool;
  onError(error: unknown): void;
}

/** One BullMQ queue, and this replica's worker on it. A job has no data: its name is the key. */
export class JobQueue implements WorkQueue {
  readonly #jobs: Jobs;
  readonly #worker: Taker;
  readonly #work: Work;
  readonly #onError: (error: unknown) => void;
  readonly #unsent = new Map<string, Call>();
  /** With the way to stop waiting for each. */
  readonly #underWay = new Map<Promise<unknown>, () => void>();
  /** Jobs taken beyond the worker's share. */
  readonly #extras = new Set<Promise<unknown>>();
  #sending: Promise<void> | undefined;
  #stopped = false;
  /** Goes up whenever this replica queues or begins work. */
  moves = 0;

  constructor({ name, atOnce, work, edition, pool, onError }: JobQueueOptions) {
    this.#work = work;
    this.#onError = onError;
    const connection = pool as PostgresConnectionOptions;
    this.#jobs = new Queue(name, { connection, streams: { events: { maxLen: EVENTS_KEPT } } }, createPostgresBackend);
    this.#worker = new Worker(
      name,
      (job, token) => this.#take(job, token),
      {
        connection,
        name: String(edition),
        concurrency: atOnce,
        lockDuration: LOCK_FOR,
        lockRenewTime: LOCK_FOR / 4,
        stalledInterval: LOOK_FOR_DEAD_EVERY,
        // The runtime itself parks a run that brings its replica down.
        maxStalledCount: 2 ** 31 - 1,
        runRetryDelay: LOOK_FOR_DEAD_EVERY,
      },
      createPostgresBackend,
    );
    this.#jobs.on("error", onError);
    this.#worker.on("error", onError);
  }

  get underWay(): Promise<unknown>[] {
    return [...this.#underWay.keys(), ...this.#extras, ...(this.#sending ? [this.#sending] : [])];
  }

  /** From then on, `editions` lists this replica. */
  ready(): Promise<void> {
    return this.#worker.waitUntilReady();
  }

  kick(key: string, isUrgent = false): void {
    this.#add(key, { isKick: true, isUrgent });
  }

  offer(key: string): void {
    this.#add(key, this.#unsent.get(key) ?? { isKick: false, isUrgent: false });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#worker.pause(true);
    await Promise.all(this.underWay);
  }

  /** On any replica. */
  countJobs(): Promise<number> {
    return this.#jobs.getJobCountByTypes("waiting", "active", "delayed");
  }

  async editions(): Promise<number[]> {
    return (await this.#jobs.getWorkers()).map(({ rawname = "" }) => Number(rawname.split(":").at(-1)));
  }

  /** Hands what is still under way back to the queue. */
  async close(): Promise<void> {
    this.#stopped = true;
    for (const abandon of this.#underWay.values()) abandon();
    await Promise.all([this.#worker.close(), this.#sending, ...this.#extras]);
    await this.#jobs.close();
  }

  #add(key: string, call: Call): void {
    this.moves++;
    this.#unsent.set(key, call);
    this.#sending ??= this.#send();
  }

  async #send(): Promise<void> {
    await nextTurn();
    while (this.#unsent.size > 0) {
      // The server locks each key, and two batches in different orders would deadlock.
      const jobs = [...this.#unsent].sort().map(([name, { isKick, isUrgent }]) => ({
        name,
        data: null,
        opts: {
          deduplication: { id: name, keepLastIfActive: isKick },
          lifo: isUrgent,
          removeOnComplete: true,
          removeOnFail: true,
        },
      }));
      this.#unsent.clear();
      // What is lost here is found again in the database.
      await this.#jobs.addBulk(jobs).catch(this.#onError);
      for (const { opts } of jobs) if (opts.lifo) this.#makeRoom();
    }
    this.#sending = undefined;
  }

  /** An urgent job is first in line, but every place could be held by a run that waits for a model which hangs. */
  #makeRoom(): void {
    const { concurrency } = this.#worker;
    if (this.#stopped || this.#underWay.size < concurrency / 2 || this.#extras.size >= concurrency) return;
    const token = randomUUID();
    const extra: Promise<unknown> = this.#worker
      .getNextJob(token, { block: false })
      .then((job) => job && this.#worker.processJob(job, token, () => false))
      .catch(this.#onError)
      .finally(() => this.#extras.delete(extra));
    this.#extras.add(extra);
  }

  async #take(job: Job<null, void>, token?: string): Promise<void> {
    if (!this.#stopped && (await this.#workOn(job.name)) !== "pass" && !this.#stopped) return;
    await job.moveToDelayed(Date.now() + (this.#stopped ? 0 : PASS_AFTER), token);
    throw new DelayedError();
  }

  #workOn(key: string): Promise<unknown> {
    this.moves++;
    let abandon = (): void => {};
    const over = new Promise((resolve) => {
      abandon = () => resolve("pass");
      detached(() => this.#work(key)).then(resolve);
    });
    this.#underWay.set(over, abandon);
    return over.finally(() => this.#underWay.delete(over));
  }
}
