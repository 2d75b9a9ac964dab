import { startSdk } from "./sdk.js";

/**
 * For a program with no OpenTelemetry set-up of its own. Starts the SDK if the `OTEL_*` variables name an exporter.
 * Call it before `openRuntime`, and `stop` before the program ends.
 */
export function startTelemetry(): Promise<{ stop(): Promise<void> }> {
  // The exporter's own port takes no token, and would be open to every network.
  process.env.OTEL_EXPORTER_PROMETHEUS_HOST ||= "127.0.0.1";
  return startSdk({});
}
