import type { z } from "zod";
import {
  Callback,
  CheckedLater,
  checkOptions,
  Flag,
  type OptionSchemas,
  Schema,
  Text,
} from "../../workflow/arguments.js";
import type { Durable, Host } from "../../workflow/context.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Json } from "../../workflow/json.js";
import type { View } from "../../workflow/request.js";
import { type Shape, shapeOf } from "../shape.js";

interface ToolContext extends Durable {
  /** The idempotency key of this call. A tool with `needsApproval: false` has none. */
  readonly key?: string;
}

/** What the card shows beside the arguments, which are always shown in full. */
export type ToolView = Partial<Pick<View, "title" | "body" | "fields">>;

export interface ToolBasics<Args> {
  name: string;
  description: string;
  /** `false` promises that the tool is harmless to repeat. Any other tool runs as an effect, once. */
  needsApproval: boolean | ((args: Args) => boolean | Promise<boolean>);
  show?: (args: Args) => ToolView;
  /** Its result becomes the agent's answer, with no further model call. */
  endsTurn?: boolean;
}

export const TOOL_BASICS: OptionSchemas<ToolBasics<never>> = {
  name: CheckedLater,
  description: Text.optional(),
  needsApproval: CheckedLater,
  show: Callback.optional(),
  endsTurn: Flag.optional(),
};

export interface ToolOptions<Input extends z.ZodType> extends ToolBasics<z.output<Input>> {
  input: Input;
  /** The model is given what it returns: text as it is, anything else as JSON. */
  run: (args: z.output<Input>, ctx: ToolContext) => unknown;
  /** After a call with an unknown outcome: its result if it happened, `undefined` if it did not. */
  lookup?: (key: string, args: z.output<Input>) => unknown;
}

const TOOL_OPTIONS = { ...TOOL_BASICS, input: Schema, run: Callback, lookup: Callback.optional() };

/** What the model is told about a call. */
export type ToolResult = { content: string; failed?: boolean };

/** A tool that runs in this process. */
export interface Tool extends ToolBasics<Json> {
  kind: "function";
  input: Shape;
  /** Whether a call goes through `once`. */
  isEffect: boolean;
  run(args: Json, host: Host, key?: string): Promise<ToolResult>;
  lookup?(key: string, args: Json): Promise<ToolResult | undefined>;
}

export function tool<Input extends z.ZodType>(options: ToolOptions<Input>): Tool {
  checkOptions("tool()", options, TOOL_OPTIONS);
  const { input, run, lookup, ...basics } = options;
  return {
    ...checkedBasics(basics),
    input: shapeOf(input, `The input of the tool "${basics.name}"`),
    isEffect: basics.needsApproval !== false,
    run: async (args, host, key) => resultOf(await run(args as z.output<Input>, { ...durableOf(host), key })),
    lookup:
      lookup &&
      (async (key, args) => {
        const found = await lookup(key, args as z.output<Input>);
        return found === undefined ? undefined : resultOf(found);
      }),
  };
}

export function checkedBasics<Args>(basics: ToolBasics<Args>): ToolBasics<Json> & { kind: "function" } {
  const { name, needsApproval } = basics;
  checkName(name, "a tool");
  if (typeof needsApproval !== "boolean" && typeof needsApproval !== "function") {
    throw new CountersignError("bad-tool", `The tool "${name}" must set needsApproval: true, false or a function.`);
  }
  return { ...(basics as ToolBasics<Json>), kind: "function" };
}

export function checkName(name: string, of: string): void {
  if (typeof name === "string" && /^[\w-]{1,64}$/.test(name)) return;
  throw new CountersignError("bad-tool", `"${name}" cannot name ${of}. Use 1 to 64 letters, digits, "_" and "-".`);
}

/** The nearest name that providers accept for a tool. */
export function toolName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64);
}

export function resultOf(value: unknown): ToolResult {
  return { content: typeof value === "string" ? value : (JSON.stringify(value) ?? "Done.") };
}

/** The part of the host that is meant for users' code. */
export function durableOf(host: Host): Durable {
  const { run, signal, ask, remember, once, rehearsal, now, records, settings, isOpen } = host;
  return { run, signal, ask, remember, once, rehearsal, now, records, settings, isOpen };
}
