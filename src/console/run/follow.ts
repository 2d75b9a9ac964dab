import { useEffect, useState } from "preact/hooks";
import type { StepPage } from "../../http/console/protocol.js";
import type { Step } from "../../runtime/reports/steps.js";
import type { RunView } from "../../runtime/reports/views.js";
import { hasEnded } from "../../store/run-status.js";
import type { Json } from "../../workflow/json.js";
import { ask, listen, Refusal, runPath } from "../server.js";

/** Events come in bursts, and one reading covers each burst. */
const GATHER_FOR = 80;
const RECONNECT_AFTER = 1500;

/** An entry of the audit chain, as the stream of events has it. */
export type Entry = { seq: number; type: string; at: string; by?: string; [fact: string]: Json | undefined };

export interface Followed {
  run?: RunView;
  steps: Step[];
  audit: Entry[];
  /** The newest checkpoint. */
  checkpoint: number;
  /** By node: what its model has written so far, or what it says it is doing. */
  writing: ReadonlyMap<string, string>;
  problem?: string;
}

export function useRun(id: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ steps: [], audit: [], checkpoint: 0, writing: new Map() });
  useEffect(() => {
    const left = new AbortController();
    void new Follower(id, left.signal, (news) => setFollowed((before) => ({ ...before, ...news }))).follow();
    return () => left.abort();
  }, [id]);
  return followed;
}

/** Events say when to look, and the database says what is so. A finished step is fetched only once. */
class Follower {
  readonly #id: string;
  readonly #signal: AbortSignal;
  readonly #report: (news: Partial<Followed>) => void;
  readonly #finished: Step[] = [];
  readonly #audit: Entry[] = [];
  readonly #writing = new Map<string, string>();
  #checkpoint = 0;
  #reading = Promise.resolve();
  #isReadDue = false;
  #hasEnded = false;

  constructor(id: string, signal: AbortSignal, report: (news: Partial<Followed>) => void) {
    this.#id = id;
    this.#signal = signal;
    this.#report = report;
  }

  async follow(): Promise<void> {
    while (!this.#signal.aborted) {
      try {
        void this.#readSoon();
        const headers = { "last-event-id": String(this.#audit.at(-1)?.seq ?? 0) };
        await listen<Entry>(`${runPath(this.#id)}/events`, { headers, signal: this.#signal }, (event, seq) =>
          this.#hear(event, seq),
        );
        await this.#readSoon();
        if (this.#hasEnded) return;
      } catch (error) {
        this.#complain(error);
        if (isFinal(error)) return;
      }
      await pause(RECONNECT_AFTER);
    }
  }

  #complain(error: unknown): void {
    this.#report({ problem: isFinal(error) ? error.message : "The connection is lost. Trying again…" });
  }

  #hear(event: Entry, seq: string | undefined): void {
    const node = String(event.node);
    if (seq) this.#audit.push({ ...event, seq: Number(seq) });
    if (event.type === "executor.started") this.#writing.delete(node);
    if (event.type === "progress") this.#writing.set(node, `${event.text}\n`);
    if (event.type === "text") this.#writing.set(node, (this.#writing.get(node) ?? "") + event.text);
    if (event.type === "text" || event.type === "progress") this.#report({ writing: this.#writing });
    else void this.#readSoon();
  }

  #readSoon(): Promise<void> {
    if (this.#isReadDue) return this.#reading;
    this.#isReadDue = true;
    this.#reading = this.#reading.then(async () => {
      await pause(GATHER_FOR);
      this.#isReadDue = false;
      await this.#read().catch((error) => this.#complain(error));
    });
    return this.#reading;
  }

  async #read(): Promise<void> {
    const asking = { signal: this.#signal };
    const run = await ask<RunView>(runPath(this.#id), asking);
    this.#report({ run, audit: [...this.#audit], problem: undefined });
    for (;;) {
      const path = `${runPath(this.#id, "console")}/steps?after=${this.#checkpoint}`;
      const { steps, until, isLast } = await ask<StepPage>(path, asking);
      for (const step of steps) if (step.checkpoint < until) this.#finished.push(step);
      this.#checkpoint = Math.max(until, 0);
      if (!isLast) continue;
      const unfinished = steps.filter(({ checkpoint }) => checkpoint === until);
      this.#hasEnded = hasEnded(run.status);
      return this.#report({ steps: [...this.#finished, ...unfinished], checkpoint: until });
    }
  }
}

/** Asking again would get the same answer. */
function isFinal(error: unknown): error is Refusal {
  return error instanceof Refusal && error.status <= 500;
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
