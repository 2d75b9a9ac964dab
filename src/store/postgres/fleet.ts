import { setTimeout as delay } from "node:timers/promises";
import { runMigrations } from "bullmq";
import type { Pool } from "pg";
import type { Json } from "../../workflow/json.js";
import { type Statement, StorageError } from "../database.js";
import type { Fleet, Work, WorkQueue } from "../fleet.js";
import { Announcements } from "./announcements.js";
import { JobQueue } from "./job-queue.js";
import { openPool } from "./pool.js";

/** Each queue's worker keeps one to listen on, and so do the announcements. */
const CONNECTIONS = 12;
const LOOK_AGAIN_AFTER = 5;
const CLOSE_WITHIN = 1500;

interface Store {
  readonly underWay: Promise<unknown>[];
  check(): void;
}

/** Spreads work with BullMQ, on the server that holds the database. */
export class PostgresFleet implements Fleet {
  readonly #pool: Pool;
  readonly #store: Store;
  readonly #announcements = new Announcements();
  readonly #queues = new Map<string, JobQueue>();
  #edition = 0;
  #isClosed = false;
  #onError: (error: unknown) => void = () => {};

  constructor(url: string, store: Store) {
    // A job is only a hint, so it is not worth waiting for the disk.
    this.#pool = openPool(url, "SET search_path = bullmq; SET synchronous_commit = off", { max: CONNECTIONS });
    this.#pool.setMaxListeners(0);
    this.#store = store;
  }

  async join(edition: number, onError: (error: unknown) => void): Promise<void> {
    this.#edition = edition;
    this.#onError = (error) => {
      this.#store.check();
      onError(error);
    };
    const client = await this.#pool.connect();
    await runMigrations(client).finally(() => client.release());
    await this.#announcements.open(this.#pool);
  }

  async editionsOn(queue: string): Promise<number[]> {
    return this.#queues.get(queue)?.editions() ?? [];
  }

  async queue(name: string, atOnce: number, work: Work): Promise<WorkQueue> {
    // A stop can overtake the start. A worker on an ended pool would fail without pause, and starve the event loop.
    if (this.#isClosed) throw new StorageError("the database is closed");
    const queue = new JobQueue({
      name,
      atOnce,
      work,
      edition: this.#edition,
      pool: this.#pool,
      onError: this.#onError,
    });
    this.#queues.set(name, queue);
    await queue.ready();
    return queue;
  }

  async idle(given: WorkQueue[]): Promise<void> {
    const queues = [...this.#queues.values()].filter((queue) => given.includes(queue));
    const underWay = (): Promise<unknown>[] => [...this.#store.underWay, ...queues.flatMap((each) => each.underWay)];
    const moves = (): number => queues.reduce((sum, queue) => sum + queue.moves, 0);
    for (;;) {
      while (underWay().length > 0) await Promise.all(underWay());
      const before = moves();
      const counts = await Promise.all(queues.map((queue) => queue.countJobs()));
      if (counts.every((count) => count === 0) && moves() === before && underWay().length === 0) return;
      await delay(LOOK_AGAIN_AFTER);
    }
  }

  announce(topic: string, message: Json): Statement[] {
    return this.#announcements.statementsFor(topic, message);
  }

  listen<Message>(topic: string, hear: (message: Message | undefined) => void): void {
    this.#announcements.listen(topic, hear);
  }

  reportGap(): void {
    this.#announcements.reportGap();
  }

  /** Jobs that cannot be handed back in time go to the other replicas when their locks run out. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#announcements.close();
    const closed = Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
    await Promise.race([closed.then(() => this.#pool.end()), delay(CLOSE_WITHIN, undefined, { ref: false })]);
  }
}
