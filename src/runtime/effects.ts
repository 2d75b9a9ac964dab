import { Superseded } from "../store/database.js";
import { type Effect, findEffect, saveEffect } from "../store/effects.js";
import { restoredFrom } from "../store/restored.js";
import type { RunStore } from "../store/run-store.js";
import { hasEnded } from "../store/runs.js";
import { attachContent } from "../telemetry/content.js";
import { traced } from "../telemetry/spans.js";
import type { OnceOptions } from "../workflow/context.js";
import { messageOf, StepError, Stopped } from "../workflow/errors.js";
import { type Json, sha256, storable } from "../workflow/json.js";
import type { Change } from "./change.js";
import type { Ledger } from "./ledger.js";
import { checkFence } from "./work/claims.js";

export const EFFECT_UNKNOWN = "effect-unknown";

export class UnknownOutcome extends StepError {
  readonly path: string;
  readonly issue: number;

  constructor({ path, issue }: Effect, cause?: unknown) {
    const how = cause === undefined ? "was interrupted" : `failed (${messageOf(cause)})`;
    const advice = "Check with the service, then repeat it or cancel the run.";
    // Between the step and the name are an agent's rounds and calls, which tell an admin nothing.
    const [step, ...within] = path.split("/");
    const effect = `"${within.at(-1)}" in step ${step}`;
    super(EFFECT_UNKNOWN, `The effect ${effect} ${how}, and it is not known whether it happened. ${advice}`, { cause });
    this.path = path;
    this.issue = issue;
  }
}

export interface EffectCall extends OnceOptions<unknown> {
  path: string;
  perform: (key: string) => unknown;
  signal: AbortSignal;
}

/** `ctx.once`: the intent is on disk before the effect begins, and an unknown outcome is never guessed. */
export class Effects {
  readonly #ledger: Ledger;
  readonly #underWay = new Map<string, Map<string, Promise<unknown>>>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  isUnderWay(runId: string): boolean {
    return this.#underWay.has(runId);
  }

  /** Settles when the effects now under way have. */
  drain(): Promise<unknown> {
    return Promise.allSettled([...this.#underWay.values()].flatMap((calls) => [...calls.values()]));
  }

  once(store: RunStore, call: EffectCall): Promise<Json | undefined> {
    const calls = this.#underWay.get(store.runId) ?? new Map<string, Promise<unknown>>();
    // An attempt that timed out may still be inside this effect. The next one waits to see how that ends.
    const result = (calls.get(call.path) ?? Promise.resolve()).then(() => this.#resolve(store, call));
    const over: Promise<unknown> = result
      .catch(() => {})
      .then(() => {
        if (calls.get(call.path) === over) calls.delete(call.path);
        if (calls.size === 0) this.#underWay.delete(store.runId);
      });
    this.#underWay.set(store.runId, calls.set(call.path, over));
    return result;
  }

  async #resolve(store: RunStore, call: EffectCall): Promise<Json | undefined> {
    call.signal.throwIfAborted();
    const known = await findEffect(store, call.path);
    if (known?.status === "done") return known.result;
    return traced("effect", { source: "effect" }, (span) => {
      // A workflow may build the name from what someone typed.
      attachContent(span, "countersign.effect", () => call.path);
      return this.#bringAbout(store, call, known);
    });
  }

  async #bringAbout(
    store: RunStore,
    { path, perform, lookup, signal }: EffectCall,
    known?: Effect,
  ): Promise<Json | undefined> {
    const effect: Effect = { path, issue: known?.issue ?? 1, status: "begun" };
    const key = keyOf(store.runId, effect);

    if (known?.status === "begun" && !lookup) throw new UnknownOutcome(effect);
    // A run from a backup may have done it without this database knowing.
    if (lookup && (known?.status === "begun" || (await restoredFrom(store.db, store.runId)) !== undefined)) {
      const found = await lookUp(lookup, key, effect);
      if (found !== undefined) return this.#finish(store, effect, found);
    }

    await this.#ledger.change(store.runId, (change) => {
      signal.throwIfAborted();
      checkFence(change, store.fence);
      change.byDriver = true;
      if (hasEnded(change.run.status)) throw new Stopped("ended", "The run has ended.");
      recordEffect(change, effect, "effect.begun");
    });
    let result: unknown;
    try {
      result = await perform(key);
    } catch (error) {
      if (error instanceof StepError && error.untouched) {
        await this.#ledger.change(store.runId, (change) => {
          // The worker that took over may have begun it again.
          checkFence(change, store.fence);
          recordEffect(change, { ...effect, status: "not-done" }, "effect.failed");
        });
        throw error;
      }
      if (!lookup) throw new UnknownOutcome(effect, error);
      result = await lookUp(lookup, key, effect);
      if (result === undefined)
        throw error instanceof StepError && error.keySpent ? new UnknownOutcome(effect, error) : error;
    }
    return this.#finish(store, effect, result);
  }

  async #finish(store: RunStore, effect: Effect, value: unknown): Promise<Json | undefined> {
    const result =
      value === undefined ? undefined : storable(value, `The effect ${effect.path} happened, but its result`);
    await this.#ledger.change(store.runId, async (change) => {
      change.byDriver = true;
      // A worker that has been replaced still reports what happened, unless that is known by now.
      const known = change.run.fence === store.fence ? effect : await findEffect(store, effect.path);
      if (known?.status !== "begun" || known.issue !== effect.issue) throw new Superseded();
      recordEffect(change, { ...effect, status: "done", result }, "effect.done");
    });
    return result === undefined ? undefined : storable(result);
  }
}

/** Many clients say "not found" with null or false. To read that either way would be a guess. */
async function lookUp(lookup: (key: string) => unknown, key: string, effect: Effect): Promise<unknown> {
  const found = await lookup(key);
  if (found !== null && found !== false) return found;
  throw new UnknownOutcome(
    effect,
    new Error(`its lookup returned ${found}; it must return the result, or undefined if there is none`),
  );
}

export function recordEffect(change: Change, effect: Effect, kind: string, actor?: string): void {
  change.write(saveEffect(change.store, effect));
  change.audit({
    kind,
    actor,
    facts: { key: keyOf(change.run.id, effect) },
    content: effect.result === undefined ? undefined : { result: effect.result },
  });
}

/** Short and plain enough for any service's idempotency header. */
function keyOf(runId: string, { path, issue }: Effect): string {
  const name = /^[\w#/:.-]{1,120}$/.test(path) ? path : sha256(path);
  return `${runId}/${name}${issue > 1 ? `~${issue}` : ""}`;
}
