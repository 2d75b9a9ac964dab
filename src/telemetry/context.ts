import {
  context,
  createContextKey,
  isSpanContextValid,
  propagation,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  trace,
} from "@opentelemetry/api";
import { telemetryIsOff } from "./switch.js";

const RUN = createContextKey("countersign.run");

/** A span as it is stored, so that another process can continue from it. */
export type StoredSpan = Pick<SpanContext, "traceId" | "spanId" | "traceFlags">;

/** Nothing, while tracing is off. */
export function storedSpan(span: Span): StoredSpan | undefined {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return isSpanContextValid(span.spanContext()) ? { traceId, spanId, traceFlags } : undefined;
}

/** Does the work in the run's own trace, whoever set it going. */
export function inRun<T>(run: { id: string; trace?: StoredSpan }, work: () => T): T {
  if (telemetryIsOff()) return work();
  const ofRun = ROOT_CONTEXT.setValue(RUN, run.id);
  return context.with(run.trace ? trace.setSpanContext(ofRun, run.trace) : ofRun, work);
}

/** For queued work, which would otherwise count as part of whatever happened to wake the queue. */
export function detached<T>(work: () => T): T {
  return context.with(ROOT_CONTEXT, work);
}

/** Does the work in the trace that a caller's `traceparent` names. */
export function forCaller<T>(headers: object, work: () => T): T {
  return context.with(propagation.extract(ROOT_CONTEXT, headers), work);
}

/** `traceparent`, for whoever is called. Empty while tracing is off. */
export function traceHeaders(): Record<string, string> {
  const headers = {};
  propagation.inject(propagation.deleteBaggage(context.active()), headers);
  return headers;
}

/** What ties a log line to its run and span. */
export function logFields(): Record<string, unknown> {
  const span = trace.getSpanContext(context.active());
  return { run: context.active().getValue(RUN), trace_id: span?.traceId, span_id: span?.spanId };
}
