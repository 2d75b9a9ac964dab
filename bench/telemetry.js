import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { interleaved, report } from "./measure.js";
import { file, measuredNode } from "./node.js";
import { QUICK } from "./options.js";

const SIDE = file("telemetry-side.js");

/** The SDK starts once in a process, so each side has its own. */
async function side(env, ...args) {
  const { program, flags } = measuredNode();
  if (QUICK) args.push("--quick");
  return JSON.parse((await promisify(execFile)(program, [...flags, SIDE, ...args], { env })).stdout);
}

export async function telemetry() {
  let bytes = 0;
  const collector = createServer((request, response) =>
    request.on("data", ({ length }) => (bytes += length)).on("end", () => response.end()),
  );
  await once(collector.listen(0, "127.0.0.1"), "listening");
  const sides = await interleaved({
    off: () => side({}),
    "traces and metrics": () => side({ OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` }),
  });
  collector.close();
  assert.ok(bytes > (QUICK ? 1e5 : 1e6), "The collector was sent next to nothing.");
  report("Review cycles through the library, 1 at a time, with telemetry", sides);
  // Two timings differ by more than the cost that is looked for, so it is read from a profile.
  report(
    "Of the processor's samples, those in telemetry's own code",
    await interleaved({ off: () => side({}, "profile") }),
  );
}
