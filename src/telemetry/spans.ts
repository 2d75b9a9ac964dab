import { type Attributes, context, type Span, type SpanOptions, SpanStatusCode, trace } from "@opentelemetry/api";
import { CountersignError, Rejection, Stopped, Suspension } from "../workflow/errors.js";
import { countError, SCOPE, secondsSince } from "./metrics.js";

export const tracer = trace.getTracer(SCOPE);

export interface Tracing extends SpanOptions {
  /** Counts its failures under this name. */
  source?: "executor" | "model" | "tool" | "effect" | "delivery";
  /** Picks out what is thrown, yet is no failure. */
  isExcused?(error: unknown): boolean;
  /** Is told how long it took, and the type of its error if it failed. */
  onEnd?(seconds: number, errorType: string | undefined): void;
}

/** Does the work in a span. Of an error it keeps only the type, since its text can quote a customer or a secret. */
export async function traced<T>(name: string, tracing: Tracing, work: (span: Span) => T | Promise<T>): Promise<T> {
  const { source, isExcused, onEnd } = tracing;
  const span = tracer.startSpan(name, tracing);
  const start = performance.now();
  let type: string | undefined;
  try {
    return await context.with(trace.setSpan(context.active(), span), work, undefined, span);
  } catch (error) {
    if (isNoFailure(error) || isExcused?.(error)) throw error;
    type = errorType(error);
    markFailed(span, type, source);
    throw error;
  } finally {
    span.end();
    onEnd?.(secondsSince(start), type);
  }
}

/** For what is worth a span as part of something else, but not a trace of its own. */
export function tracedWithin<T>(name: string, tracing: Tracing, work: () => Promise<T>): Promise<T> {
  return trace.getActiveSpan() ? traced(name, tracing, work) : work();
}

export function markFailed(span: Span, type: string, source?: Tracing["source"]): void {
  span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
  if (source) countError({ source, "error.type": type });
}

/** A span for a time that is over, and that may have begun in another process. */
export function recordSpan(name: string, from: number, to: number, attributes: Attributes): void {
  tracer.startSpan(name, { startTime: new Date(from), attributes }).end(new Date(to));
}

/** The work waits for a person, was declined by one, or was stopped by a cancellation or a shutdown. */
function isNoFailure(error: unknown): boolean {
  return error instanceof Suspension || error instanceof Rejection || error instanceof Stopped;
}

function errorType(error: unknown): string {
  if (error instanceof CountersignError) return error.code;
  return error instanceof Error ? error.constructor.name : typeof error;
}
