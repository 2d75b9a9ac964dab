import { NodeSDK } from "@opentelemetry/sdk-node";

const ended = [];
const none = async () => {};
const keeping = { onStart() {}, onEnd: (span) => ended.push(span), forceFlush: none, shutdown: none };

// As a host program's own set-up, which the library joins.
new NodeSDK({
  spanProcessors: [keeping],
  metricReaders: [],
  logRecordProcessors: [],
  autoDetectResources: false,
}).start();

/** The spans that end from now on. */
export function recordSpans() {
  ended.length = 0;
  return { all: ended, named: (name) => ended.filter((span) => span.name === name) };
}

export const idOf = (span) => span.spanContext().spanId;
export const traceOf = (span) => span.spanContext().traceId;
