import { type Database, isStorageError, type Statement, Superseded } from "../../store/database.js";
import type { WorkQueue } from "../../store/fleet.js";
import {
  type Box,
  deferMail,
  dueLanes,
  finishMail,
  firstInLane,
  type Mail,
  putMail,
  type StoredMail,
} from "../../store/mail.js";
import { findRun } from "../../store/runs.js";
import { inRun } from "../../telemetry/context.js";
import { traced } from "../../telemetry/spans.js";
import { telemetryIsOff } from "../../telemetry/switch.js";
import { CountersignError, messageOf, StepError } from "../../workflow/errors.js";
import { type Clock, ticker } from "../clock.js";
import type { Logger } from "../options.js";
import { pauseAfter } from "./pause.js";
import type { Replicas } from "./replicas.js";

const LANES_AT_ONCE = 64;
const FAILURES_BEFORE_FAULT = 3;

/**
 * Deals with one piece of mail. To have the mail count exactly once, commit `done` together with what it causes.
 * Mail that is not done when the handler returns is picked up again at once, unless something now comes before it.
 */
export type MailHandler = (mail: StoredMail, done: Statement) => Promise<void>;

/** The inbox or the outbox: durable work, in order per lane, tried until it succeeds. */
export class Mailbox {
  readonly #box: Box;
  readonly #db: Database;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #replicas: Replicas;
  readonly #diverted = new Map<string, (mail: StoredMail) => Promise<void>>();
  #handle: MailHandler | undefined;
  /** Behind all that this process has queued. The time alone would not order what is queued in one millisecond. */
  readonly nextPosition: () => number;
  /** Of lanes, once the box is open. */
  queue: WorkQueue | undefined;

  constructor(box: Box, { db, clock, log, replicas }: { db: Database; clock: Clock; log: Logger; replicas: Replicas }) {
    this.#replicas = replicas;
    this.#box = box;
    this.#db = db;
    this.#clock = clock;
    this.#log = log;
    this.nextPosition = ticker(clock);
  }

  /** Mail with a delay waits for that long, unless its lane is kicked. */
  put(mail: Mail, delay = 0): Statement {
    const statement = putMail(this.#box, mail, this.#clock.now(), delay);
    return delay > 0 ? statement : { onCommit: () => this.kick(mail.lane), ...statement };
  }

  /** Without a handler, mail only piles up for the process that has one. */
  async open(handle: MailHandler): Promise<void> {
    this.#handle = handle;
    this.queue = await this.#replicas.queue(this.#box, LANES_AT_ONCE, (lane) => this.#work(lane));
    // What failed before a restart may well work now.
    return this.poll(Number.MAX_SAFE_INTEGER);
  }

  /** Has mail whose payload is of this `kind` go elsewhere than to the handler. It is done once `take` resolves. */
  divert(kind: string, take: (mail: StoredMail) => Promise<void>): void {
    this.#diverted.set(kind, take);
  }

  async poll(now: number): Promise<void> {
    if (!this.#handle) return;
    for (const lane of await dueLanes(this.#db, this.#box, now, 1000)) this.queue?.offer(lane);
  }

  /** Tries the lane now, even if it was put off. */
  kick(lane: string): void {
    this.queue?.kick(lane);
  }

  get isOpen(): boolean {
    return this.#handle !== undefined;
  }

  async stop(): Promise<void> {
    this.#handle = undefined;
    await this.queue?.stop();
  }

  async #work(lane: string): Promise<undefined> {
    try {
      while (this.#handle) {
        const mail = await firstInLane(this.#db, this.#box, lane);
        if (!mail) return;
        const run = this.#box === "outbox" && !telemetryIsOff() && mail.runId && (await findRun(this.#db, mail.runId));
        if (!(await (run ? inRun(run, () => this.#try(mail)) : this.#try(mail)))) return;
      }
    } catch (error) {
      if (this.#handle && !this.#db.trouble)
        this.#log.error({ err: error }, `The ${this.#box} could not be read or written`);
    }
  }

  /** Returns whether the lane can go on. */
  async #try(mail: StoredMail): Promise<boolean> {
    const { kind } = Object(mail.payload);
    const done = finishMail(this.#box, mail);
    const take = this.#diverted.get(kind);
    const deal = (): Promise<void> | undefined =>
      take ? take(mail).then(() => this.#db.commit([done])) : this.#handle?.(mail, done);
    const attributes = { "countersign.attempt": mail.failures + 1 };
    try {
      await (this.#box === "inbox"
        ? deal()
        : traced(`deliver ${kind}`, { attributes, source: "delivery", isExcused: isPutOff }, deal));
      return true;
    } catch (error) {
      // If another replica has the lane by now, the two must not go on overtaking each other.
      if (error instanceof Superseded) this.kick(mail.lane);
      else await this.#defer(mail, error);
      return false;
    }
  }

  async #defer(mail: StoredMail, error: unknown): Promise<void> {
    if (!this.#handle) return;
    const now = this.#clock.now();
    if (isPutOff(error)) return this.#db.commit(deferMail(this.#box, mail, now + error.retryAfterMs, now));

    // The engine reports the database's trouble once, and takes the mail up again when it is over.
    if (this.#db.trouble && isStorageError(error)) return;

    const step = error instanceof StepError ? error : undefined;
    const failures = mail.failures + 1;
    const cause = error instanceof CountersignError ? error.code : "delivery-failed";
    const passing = step?.transient && !step.untouched && failures < FAILURES_BEFORE_FAULT;
    const fault = passing ? undefined : { cause, message: messageOf(error) };
    this.#log.warn(
      { run: mail.runId, cause, failures, ...(step ? {} : { err: error }) },
      `An ${this.#box} entry will be tried again`,
    );
    await this.#db.commit(deferMail(this.#box, { ...mail, failures }, now + pauseAfter(error, failures), now, fault));
  }
}

/** Being told when to come back is no failure. */
function isPutOff(error: unknown): error is StepError {
  return error instanceof StepError && error.retryAfterMs > 0;
}
