import { startSdk } from "./sdk.js";

/**
 * For a program with no OpenTelemetry set-up of its own. Starts the SDK if the `OTEL_*` variables name an exporter.
 * Call it before `openRuntime`, and `stop` before the program ends.
 */
export function startTelemetry(): Promise<{ stop(): Promise<void> }> {
  return startSdk({});
}
