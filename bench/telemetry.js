import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { serve } from "../dist/src/http/server.js";
import { interleaved, report } from "./measure.js";

const SIDE = fileURLToPath(new URL("telemetry-side.js", import.meta.url));

/** The SDK starts once in a process, so each side has its own. */
async function side(env, ...args) {
  return JSON.parse((await promisify(execFile)(process.execPath, [SIDE, ...args], { env })).stdout);
}

export async function telemetry() {
  let bytes = 0;
  const collector = await serve({ host: "127.0.0.1", port: 0 }, (request, response) =>
    request.on("data", ({ length }) => (bytes += length)).on("end", () => response.end()),
  );
  const sides = await interleaved({
    off: () => side({}),
    "traces and metrics": () => side({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }),
  });
  await collector.close();
  assert.ok(bytes > 1e6, "The collector was sent next to nothing.");
  report("Review cycles through the library, 1 at a time, with telemetry", sides);
  // Two timings differ by more than the cost that is looked for, so it is read from a profile.
  report(
    "Of the processor's samples, those in telemetry's own code",
    await interleaved({ off: () => side({}, "profile") }),
  );
}
