import type { Host } from "../../workflow/context.js";
import { Suspension } from "../../workflow/errors.js";
import type { ToolCall } from "../messages.js";
import { type Caller, callTool, type Outcome } from "./call.js";

export type Answered = Outcome & { call: ToolCall; host: Host };

/** Every call gets as far as it can before the step pauses or fails, so their cards open together. */
export async function callTools(calls: ToolCall[], caller: Caller, round: Host): Promise<Answered[]> {
  const settled = await Promise.allSettled(
    calls.map(async (call, index): Promise<Answered> => {
      const host = round.within(`call-${index + 1}`);
      return { ...(await callTool(call, caller, host)), call, host };
    }),
  );
  const errors = settled.flatMap((each): unknown[] => (each.status === "rejected" ? [each.reason] : []));
  if (errors.length > 0) throw errors.find((error) => error instanceof Suspension) ?? errors[0];
  return settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
}
