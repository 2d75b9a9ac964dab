import type { Json } from "../workflow/json.js";
import type { Statement } from "./database.js";

/** Looks at what the key names. It must not reject. With `"pass"`, it leaves that to another replica. */
export type Work = (key: string) => Promise<"pass" | undefined>;

/** A key only says "look at this". The database says what there is to do, so a key may be repeated or lost. */
export interface WorkQueue {
  /** Makes sure that work on this key begins after this call. Among replicas, an urgent one jumps the queue. */
  kick(key: string, isUrgent?: boolean): void;
  /** Has the key worked on, unless it is queued or under way. */
  offer(key: string): void;
  /** In this process. */
  readonly underWay: Promise<unknown>[];
  /** Begins no more work in this process. Resolves when that under way is over. */
  stop(): Promise<void>;
}

/** The replicas that share a database. There is none on SQLite, which one process drives alone. */
export interface Fleet {
  /** Joins the others. `edition` numbers this replica's code: a newer one is higher. */
  join(edition: number, onError: (error: unknown) => void): Promise<void>;
  /** The editions of the replicas that work on a queue right now. */
  editionsOn(queue: string): Promise<number[]>;
  /** Has this replica take its share of a queue, with up to `atOnce` keys at a time. Resolves once the others can see that. */
  queue(name: string, atOnce: number, work: Work): Promise<WorkQueue>;
  /** Resolves when no replica has work left in these queues. */
  idle(queues: WorkQueue[]): Promise<void>;
  /** Statements that tell the other replicas something, if and when they commit. */
  announce(topic: string, message: Json): Statement[];
  /** `hear` gets `undefined` when messages may have been missed. */
  listen<Message>(topic: string, hear: (message: Message | undefined) => void): void;
}
