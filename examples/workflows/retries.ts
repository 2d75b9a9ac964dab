import { once } from "node:events";
import { executor, StepError, workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import { z } from "zod";

const clock = fakeClock();
let calls = 0;

/** A sample service that is first busy, then hangs, then answers. */
async function fetchRate(currency: string, signal: AbortSignal): Promise<string> {
  if (++calls === 1) throw new StepError("busy", "The rates service is busy.", { transient: true });
  if (calls === 2) {
    setImmediate(() => clock.advance(60_000));
    await once(signal, "abort");
  }
  return `${currency} is at 1.08`;
}

const rate = executor({
  id: "rate",
  input: z.string(),
  timeout: "30s",
  retry: { attempts: 3, backoff: "2s" },
  run: (currency, ctx) => fetchRate(currency, ctx.signal),
});

const flow = workflow({ name: "rates", start: rate }).build();
const { outputs } = await flow.run("EUR", {
  clock,
  onEvent: (event) => event.type === "executor.failed" && console.log(`Attempt ${event.attempt}: ${event.error}`),
});
console.log(outputs[0]);

// Output:
// Attempt 1: The rates service is busy.
// Attempt 2: "rate" took longer than its timeout of 30 s.
// EUR is at 1.08
