import { randomUUID } from "node:crypto";
import {
  type Askable,
  checkAsk,
  checkOnce,
  type Host,
  type OnceOptions,
  type Services,
} from "../../workflow/context.js";
import { CountersignError, messageOf, StepError, Suspension } from "../../workflow/errors.js";
import { digestOf, type Json, sha256, storable } from "../../workflow/json.js";
import type { Office } from "../../workflow/office.js";
import type { Request } from "../../workflow/request.js";
import type { Approve } from "./decide.js";
import { isWorkflow, runWorkflow } from "./workflow.js";

/** What outlives one attempt of an agent that runs alone. */
export class Memory {
  readonly id = randomUUID();
  readonly results = new Map<string, Json | undefined>();
  /** Why effects failed that may have happened all the same. */
  readonly unknown = new Map<string, unknown>();
  readonly open = new Map<string, Request>();
  readonly answers = new Map<string, Json>();
}

interface Surroundings extends Pick<Host, "signal" | "emitText"> {
  name: string;
  services: Services;
  approve?: Approve;
  office?: Office;
}

/** The host of one attempt. It replays as the runtime's does, from memory instead of a database. */
export function memoryHost(memory: Memory, around: Surroundings, path: string[] = []): Host {
  const { results, unknown, open, answers } = memory;
  const { name: agent, services, signal, emitText, approve, office } = around;
  const asked = new Map<string, number>();
  const keyOf = (kind: string, name: string): string => JSON.stringify([...path, kind, name]);

  function needsRuntime(what: string): never {
    throw new CountersignError("needs-runtime", `${what} needs a runtime. Put "${agent}" in a workflow.`);
  }

  async function remember<T>(key: string, compute: () => T | Promise<T>): Promise<T> {
    if (!results.has(key)) {
      const value = await compute();
      results.set(key, value === undefined ? undefined : storable(value));
    }
    return structuredClone(results.get(key)) as T;
  }

  async function ask<In, Out>(askable: Askable<In, Out>, input: In): Promise<Out> {
    checkAsk(askable);
    // Named by content, not by order: concurrent asks can come in another order in the next attempt.
    const content = digestOf([askable.name, storable(input ?? null)]);
    asked.set(content, (asked.get(content) ?? 0) + 1);
    const name = `${content}.${asked.get(content)}`;
    if (!isWorkflow(askable)) return askable["~ask"](input, memoryHost(memory, around, [...path, name]));
    const onEvent = (event: { type: string; agent: string; text: string }): unknown =>
      event.type === "text" && emitText(event.agent, event.text);
    const options = { ...services, signal, onEvent, rehearsal: office?.rehearsal };
    return remember(keyOf("workflow", name), () => runWorkflow(askable, input, options, approve) as Promise<Out>);
  }

  async function once<T>(
    name: string,
    effect: (key: string) => T | Promise<T>,
    options: OnceOptions<T> = {},
  ): Promise<T> {
    checkOnce(name, effect, options);
    const { lookup } = options;
    const slot = keyOf("once", name);
    const key = `${memory.id}/${sha256(slot).slice(0, 16)}`;
    return remember(slot, async () => {
      signal.throwIfAborted();
      if (!unknown.has(slot)) {
        try {
          return await effect(key);
        } catch (error) {
          if (error instanceof StepError && error.untouched) throw error;
          unknown.set(slot, error);
        }
      }
      const cause = unknown.get(slot);
      if (!lookup) {
        const message = `"${name}" failed (${messageOf(cause)}), and it is not known whether it happened. Check with the service.`;
        throw new StepError("effect-unknown", message, { cause });
      }
      const found = await lookup(key);
      if (found !== undefined) return found;
      unknown.delete(slot);
      throw cause;
    });
  }

  return {
    run: { id: memory.id, workflow: agent, requester: "caller" },
    rehearsal: false,
    now: () => new Date(),
    records: ({ name }) => needsRuntime(`The collection "${name}"`),
    settings: () => needsRuntime("Reading settings"),
    isOpen: async () => false,
    ...office,
    services,
    signal,
    emitText,
    ask,
    once,
    within: (name) => memoryHost(memory, around, [...path, name]),
    remember: (name, compute) => remember(keyOf("result", name), compute),
    request(request) {
      const key = keyOf("request", digestOf(request.subject));
      if (answers.has(key)) return structuredClone(answers.get(key)) as Json;
      open.set(key, request);
      throw new Suspension();
    },
    runGraph: async ({ name }) => needsRuntime(`The graph "${name}"`),
    withModel: (call) => call(),
    spend() {},
    logCall() {},
  };
}
