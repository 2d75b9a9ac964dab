import { EventEmitter, on } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { responseTo } from "../../review/request.js";
import { AnyModel, Callback, having, type OptionSchemas, Signal } from "../../workflow/arguments.js";
import type { Askable, Services } from "../../workflow/context.js";
import { backoff } from "../../workflow/duration.js";
import { StepError, Suspension } from "../../workflow/errors.js";
import { digestOf, type Json } from "../../workflow/json.js";
import type { Office } from "../../workflow/office.js";
import type { Request } from "../../workflow/request.js";
import { unlessAborted } from "../abort.js";
import type { Prompt } from "../messages.js";
import type { Model } from "../model.js";
import type { AgentResult } from "../result.js";
import { type Approve, decide } from "./decide.js";
import { Memory, memoryHost } from "./host.js";

export interface RunOptions {
  /** For an agent that names no model of its own. */
  model?: Model;
  signal?: AbortSignal;
  /** Puts a call that needs approval before a person. Only `true` approves. */
  approve?: Approve;
  /** For the pauses between retries. */
  clock?: { sleep(ms: number, signal?: AbortSignal): Promise<void> };
}

export const RUN_OPTIONS: OptionSchemas<RunOptions> = {
  model: AnyModel.optional(),
  signal: Signal.optional(),
  approve: Callback.optional(),
  clock: having("sleep", "a clock").optional(),
};

interface AloneOptions extends RunOptions, Services {
  /** A workflow's records and settings, for its agent's tools. */
  office?: Office;
}

type Progress =
  | { type: "text"; agent: string; text: string }
  /** A call failed and is made again, so its text so far is void. */
  | { type: "retry"; reason: string };

export type AgentEvent<Value = string> = Progress | { type: "result"; result: AgentResult<Value> };

const ATTEMPTS = 3;

export async function runAlone<Result>(
  askable: Askable<Prompt, Result>,
  prompt: Prompt,
  { model, "~limited": limited, signal = new AbortController().signal, approve, clock, office }: AloneOptions = {},
  emit: (progress: Progress) => void = () => {},
): Promise<Result> {
  const memory = new Memory();
  const emitText = (agent: string, text: string): void => emit({ type: "text", agent, text });
  const around = { name: askable.name, services: { model, "~limited": limited }, signal, emitText, approve, office };

  for (let failures = 0; ; ) {
    try {
      return await askable["~ask"](prompt, memoryHost(memory, around));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Suspension) {
        for (const [id, request] of memory.open) {
          memory.answers.set(id, await unlessAborted(answerTo(id, request, approve), signal));
        }
        memory.open.clear();
        continue;
      }
      if (!(error instanceof StepError && error.transient) || ++failures >= ATTEMPTS) throw error;
      emit({ type: "retry", reason: error.message });
      const pause = Math.max(backoff(failures), error.retryAfterMs);
      await (clock ? clock.sleep(pause, signal) : delay(pause, undefined, { signal }));
    }
  }
}

/** Leaving the loop early aborts the model call. */
export async function* streamAlone<Value>(
  askable: Askable<Prompt, AgentResult<Value>>,
  prompt: Prompt,
  options: AloneOptions = {},
): AsyncIterable<AgentEvent<Value>> {
  const left = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, left.signal] : [left.signal]);
  const emitter = new EventEmitter();
  const progress = on(emitter, "progress", { close: ["end"] });
  const result = runAlone(askable, prompt, { ...options, signal }, (event) => emitter.emit("progress", event));
  const ended = Promise.allSettled([result]).then(() => emitter.emit("end"));
  try {
    for await (const [event] of progress) yield event;
    yield { type: "result", result: await result };
  } finally {
    left.abort();
    await ended;
  }
}

async function answerTo(id: string, request: Request, approve: Approve | undefined): Promise<Json> {
  const { subject } = request;
  const answer = { ...(await decide(request, approve)), by: "caller", at: Date.now() };
  return responseTo({ id, version: 1, subject, digest: digestOf(subject) }, answer);
}
