import { executor, startTelemetry, workflow } from "countersign";
import { z } from "zod";

const shout = executor({ id: "shout", input: z.string(), run: (text, ctx) => ctx.output(text.toUpperCase()) });
const flow = workflow({ name: "shout", start: shout }).build();

const telemetry = await startTelemetry();
const run = await flow.run("hello");
await telemetry.stop();

console.log(run.outputs[0]);

// Output:
// HELLO
