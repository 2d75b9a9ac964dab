import { type BatchObservableCallback, metrics, type ObservableGauge } from "@opentelemetry/api";
import { readBacklog } from "../../store/backlog.js";
import { SCOPE } from "../../telemetry/metrics.js";
import type { Core } from "../core.js";

/** Reports what is piling up whenever metrics are collected. Returns the way to stop. */
export function watchBacklog({ db, clock }: Core): () => void {
  const meter = metrics.getMeter(SCOPE);
  const gauge = (name: string, description: string, unit?: string): ObservableGauge =>
    meter.createObservableGauge(`countersign.${name}`, { description, unit });
  const waiting = gauge("reviews.waiting", "Runs that wait for an answer");
  const waitingAge = gauge("reviews.oldest_age", "How long the oldest of them has waited", "s");
  const outbox = gauge("outbox.depth", "Cards, messages and webhooks yet to be sent");
  const outboxAge = gauge("outbox.oldest_age", "How long the oldest of them has waited", "s");
  const stalled = gauge("runs.stalled", "Runs that cannot go on, or cannot be shown");
  // A cause that is no longer reported would keep its last value.
  const causes = new Set<string>();

  const observe: BatchObservableCallback = async (result) => {
    const backlog = await readBacklog(db);
    const ageOf = (since: number | null): number => (since === null ? 0 : Math.max(0, clock.now() - since) / 1000);
    result.observe(waiting, backlog.waiting.count);
    result.observe(waitingAge, ageOf(backlog.waiting.since));
    result.observe(outbox, backlog.outbox.count);
    result.observe(outboxAge, ageOf(backlog.outbox.since));
    for (const cause of backlog.stalled.keys()) causes.add(cause);
    for (const cause of causes) result.observe(stalled, backlog.stalled.get(cause) ?? 0, { cause });
  };
  const gauges = [waiting, waitingAge, outbox, outboxAge, stalled];
  meter.addBatchObservableCallback(observe, gauges);
  return () => meter.removeBatchObservableCallback(observe, gauges);
}
