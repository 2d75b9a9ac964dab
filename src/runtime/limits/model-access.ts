import type { TokenUse } from "../../workflow/context.js";
import { StepError } from "../../workflow/errors.js";
import type { Core } from "../core.js";
import type { Scope } from "../step/scope.js";
import type { StepTimer } from "../step/step-timer.js";

/** Makes a step's model call when its turn has come, if the run's and the day's budgets still allow it. */
export async function callInStep<T>(
  { core: { models, budget, effects }, run, meter }: Scope,
  timer: StepTimer,
  signal: AbortSignal,
  call: () => Promise<T>,
): Promise<T> {
  // To unwind a step in mid-effect would leave the effect's outcome unknown. One can begin while the call waits.
  const mayUnwind = (): boolean => !effects.isUnderWay(run.id);
  meter.check();
  models.join(run.id, { mayUnwind: mayUnwind() });
  return timer.queued(
    (inTurn) => models.inTurn(inTurn, signal, run.id),
    async () => {
      meter.check();
      await budget.check().catch((error) => {
        if (mayUnwind()) throw error;
      });
      signal.throwIfAborted();
      return call();
    },
  );
}

/** The same limits for a call that belongs to no run. Nothing will take it up again, so it fails and does not wait. */
export function callOutsideRuns<Reply extends { usage: TokenUse }>(
  { models, budget }: Core,
  signal: AbortSignal,
  call: () => Promise<Reply>,
): Promise<Reply> {
  return models.inTurn(async () => {
    await budget.check().catch((error) => {
      throw error instanceof StepError ? new StepError(error.code, error.message) : error;
    });
    const reply = await call();
    const tab = budget.openTab();
    tab.add(reply.usage.inputTokens + reply.usage.outputTokens);
    await tab.close();
    return reply;
  }, signal);
}
