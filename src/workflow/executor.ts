import { z } from "zod";
import { Callback, CheckedLater, checkOptions, type OptionSchemas, Schema, Text } from "./arguments.js";
import type { Context } from "./context.js";
import { type Duration, milliseconds } from "./duration.js";
import { CountersignError } from "./errors.js";
import type { ExecutorNode, Source, Target } from "./graph.js";

export interface StepOptions {
  /** For one attempt. Default: 15 minutes. */
  timeout?: Duration;
  /** Tries again after any error. The pause starts at `backoff` (default: 1 second) and doubles. */
  retry?: { attempts: number; backoff?: Duration };
}

export const STEP_OPTIONS: OptionSchemas<StepOptions> = {
  timeout: CheckedLater,
  retry: z.strictObject({ attempts: CheckedLater, backoff: CheckedLater.optional() }).optional(),
};

export interface ExecutorOptions<Input extends z.ZodType, Sends extends z.ZodType, Result> extends StepOptions {
  id: string;
  input: Input;
  /** The type of what `ctx.send` sends. */
  sends?: Sends;
  /** What it returns travels along its edges; with no edge, it is an output of the run. */
  run: (input: z.output<Input>, ctx: Context<z.input<Sends>>) => Result;
}

const EXECUTOR_OPTIONS = {
  id: Text,
  input: Schema,
  sends: Schema.optional(),
  run: Callback,
  ...STEP_OPTIONS,
};

interface SendsNothing {
  readonly "~source": { "This executor returns nothing and has no `sends`, so no edge can start at it": never };
}

export type Executor<In, Out> = { readonly id: string } & Target<In> &
  ([Out] extends [never] ? SendsNothing : Source<Out>);

const DEFAULT_TIMEOUT = "15m";
/** Node's timers fire at once when given more than this. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export function executor<Input extends z.ZodType, Result, Sends extends z.ZodType = z.ZodNever>(
  options: ExecutorOptions<Input, Sends, Result>,
): Executor<z.input<Input>, Exclude<Awaited<Result>, void> | z.input<Sends>> {
  checkOptions("executor()", options, EXECUTOR_OPTIONS);
  const { id, input, sends, retry, timeout = DEFAULT_TIMEOUT } = options;
  if (retry && !(Number.isInteger(retry.attempts) && retry.attempts >= 1)) {
    throw new CountersignError("bad-graph", `"${id}" needs a whole number of attempts, 1 or more.`);
  }
  const node: ExecutorNode = {
    kind: "executor",
    id,
    input,
    sends,
    timeoutMs: Math.min(milliseconds(timeout), LONGEST_TIMEOUT),
    attempts: retry?.attempts,
    backoffMs: retry?.backoff === undefined ? undefined : milliseconds(retry.backoff),
    run: options.run as ExecutorNode["run"],
  };
  return { id, "~target": { node }, "~source": { node } } as never;
}
