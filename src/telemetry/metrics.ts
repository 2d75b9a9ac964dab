import {
  type Attributes,
  type Counter,
  type Histogram,
  type Meter,
  type MeterProvider,
  metrics,
} from "@opentelemetry/api";

export const SCOPE = "countersign";

const QUICK = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3];
const WORK = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 600];
const HUMAN = [1, 10, 60, 300, 900, 3600, 4 * 3600, 12 * 3600, 86_400, 3 * 86_400, 7 * 86_400, 30 * 86_400];
const TOKENS = [1, 4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144, 1_048_576];

/** Labels name code, such as a workflow or a cause. They never name a run or a person. */
export type Measure = (value: number, labels: Attributes) => void;

export const runDuration = histogram("countersign.run.duration", "From a run's start to its end", HUMAN);
export const executorDuration = histogram("countersign.executor.duration", "One attempt of an executor", WORK);
export const reviewDuration = histogram("countersign.review.duration", "From a request to its decision", HUMAN);
export const ackDuration = histogram("countersign.slack.ack.duration", "From Slack's request to our ack", QUICK);
export const modelDuration = histogram("gen_ai.client.operation.duration", "One model call", WORK);
export const tokenUsage = histogram("gen_ai.client.token.usage", "Tokens in one model call", TOKENS, "{token}");
export const countError = counter(
  "countersign.errors",
  "Failures, each counted where it arose and in the step it failed",
);
export const countRateLimit = counter("countersign.slack.rate_limited", "Calls that Slack answered with 429");

export function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

function histogram(name: string, description: string, explicitBucketBoundaries: number[], unit = "s"): Measure {
  const current = instrument<Histogram>((meter) =>
    meter.createHistogram(name, { description, unit, advice: { explicitBucketBoundaries } }),
  );
  return (value, labels) => current().record(value, labels);
}

function counter(name: string, description: string): (labels: Attributes) => void {
  const current = instrument<Counter>((meter) => meter.createCounter(name, { description }));
  return (labels) => current().add(1, labels);
}

/** Unlike a tracer, an instrument that was made before the SDK started stays dead. So each follows the provider. */
function instrument<T>(create: (meter: Meter) => T): () => T {
  let made: { provider: MeterProvider; instrument: T } | undefined;
  return () => {
    const provider = metrics.getMeterProvider();
    if (made?.provider !== provider) made = { provider, instrument: create(provider.getMeter(SCOPE)) };
    return made.instrument;
  };
}
