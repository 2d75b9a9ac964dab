import { createNoopMeter, metrics, ProxyTracerProvider, trace } from "@opentelemetry/api";
import { SCOPE } from "./metrics.js";

/** Whether no SDK is listening. The API then does nothing, but preparing its arguments costs a few percent of a cycle. */
export function telemetryIsOff(): boolean {
  const provider = trace.getTracerProvider();
  const isTracing = !(provider instanceof ProxyTracerProvider) || provider.getDelegateTracer(SCOPE) !== undefined;
  return !isTracing && metrics.getMeter(SCOPE) === createNoopMeter();
}
