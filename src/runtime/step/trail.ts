import { setImmediate as nextTurn } from "node:timers/promises";
import { CountersignError, StepError } from "../../workflow/errors.js";
import type { Json, JsonObject } from "../../workflow/json.js";
import { ASKS, type TaskNotes } from "./notebook.js";

const UNHEARD = "unheard:";

export type Memo = { value?: Json; pinned: boolean };

/** A step has left the path that it took before, after something had already happened on that path. */
export class Diverged extends StepError {
  readonly path: string;

  constructor(path: string, askable: string) {
    const what = `${path} now gives "${askable}" something else than before, and the earlier one has already had its effect.`;
    super("changed-code", `${what} Put the code back, or repeat it if it may happen again.`);
    this.path = path;
  }
}

/**
 * The path of one attempt through its step, held against what earlier attempts left in the notes. Once people or the
 * outside world have seen what a result led to, it is pinned, and no later attempt may get another.
 */
export class Trail {
  readonly #path: string;
  readonly #notes: TaskNotes;
  readonly #claimed = new Set<string>();
  readonly #unpinned = new Map<string, Memo>();
  /** Every ask that is pinned or was made in this attempt, and whether it led to an effect. */
  readonly #asks: Map<string, boolean>;
  readonly #askedBefore: ReadonlySet<string>;
  /** Those that led to an effect in an earlier attempt, and that this one has not come to yet. */
  readonly #awaited: Set<string>;
  /** The names of requests that were rejected, and for whose answers no attempt has asked again. */
  #unheard: string[];
  #reads = 0;

  constructor(path: string, notes: TaskNotes, answers: JsonObject = {}) {
    this.#unheard = Object.keys(answers).filter(
      (name) => (answers[name] as JsonObject).decision === "reject" && notes.get(UNHEARD + name),
    );
    this.#path = path;
    this.#notes = notes;
    this.#asks = new Map(Object.entries(notes.get<Record<string, boolean>>(ASKS) ?? {}));
    this.#askedBefore = new Set(this.#asks.keys());
    this.#awaited = new Set([...this.#asks].flatMap(([name, acted]) => (acted ? name : [])));
  }

  claim(kind: string, name: string, label = name): string {
    const claimed = `${kind}:${name}`;
    if (this.#claimed.has(claimed)) {
      throw new CountersignError(
        "name-reused",
        `${this.#path} used the name "${label}" for two ${kind}s. Each needs its own.`,
      );
    }
    this.#claimed.add(claimed);
    return claimed;
  }

  used(name: string, memo: Memo): void {
    if (!memo.pinned) this.#unpinned.set(name, memo);
  }

  /** State as it was when the step first read it here, as if the step had never been interrupted. */
  read(key: string, current: Json | undefined): Json | undefined {
    const name = `read:${++this.#reads}:${key}`;
    const memo = this.#notes.get<Memo>(name) ?? { value: current, pinned: false };
    this.used(name, memo);
    return memo.value;
  }

  wasAsked(name: string): boolean {
    return this.#askedBefore.has(name);
  }

  /** An effect's key includes what was asked, so asking differently would have the effect a second time. */
  async enterAsk(name: string, family: string, askable: string): Promise<void> {
    this.#awaited.delete(name);
    const heard = this.#unheard.filter((request) => request.startsWith(family, request.indexOf(":") + 1));
    for (const request of heard) this.#notes.delete(UNHEARD + request);
    this.#unheard = this.#unheard.filter((request) => !heard.includes(request));
    if (!this.#asks.has(name)) this.#asks.set(name, false);
    const skipped = (): boolean => [...this.#awaited].some((other) => other.startsWith(family));
    if (this.wasAsked(name) || !skipped()) return;
    // Asks that run side by side get a moment to catch up.
    await nextTurn();
    if (skipped()) throw new Diverged(this.#path, askable);
  }

  /** The attempt ends by waiting for these requests. */
  awaitAnswers(requests: Iterable<string>): void {
    for (const name of requests) if (!this.#notes.get(UNHEARD + name)) this.#notes.set(UNHEARD + name, true);
  }

  get skipsRejection(): boolean {
    return this.#unheard.length > 0;
  }

  /** New code may no longer ask, but a person has already said no. */
  refuseToSkipRejection(): void {
    if (!this.skipsRejection) return;
    const what = `A person rejected what ${this.#path} asked, and it now goes on without asking.`;
    throw new StepError("changed-code", `${what} Cancel the run, or if its code has changed, put that back.`);
  }

  /** `acting` are the asks inside which an effect is about to begin. */
  pin(acting: readonly string[] = []): void {
    for (const [name, memo] of this.#unpinned) this.#notes.set(name, { ...memo, pinned: true });
    this.#unpinned.clear();
    for (const name of acting) this.#asks.set(name, true);
    if (this.#asks.size > 0) this.#notes.set(ASKS, Object.fromEntries(this.#asks));
  }
}
