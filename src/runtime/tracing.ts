import { type Attributes, type Link, trace } from "@opentelemetry/api";
import type { Verdict } from "../review/judge.js";
import { type History, loadHistory } from "../store/history.js";
import { hasEnded, type Run } from "../store/runs.js";
import { inRun, storedSpan } from "../telemetry/context.js";
import { executorDuration, reviewDuration, runDuration } from "../telemetry/metrics.js";
import { recordSpan, traced, tracer } from "../telemetry/spans.js";
import { telemetryIsOff } from "../telemetry/switch.js";
import type { Outcome } from "../workflow/checkpoint.js";
import type { Join } from "../workflow/graph.js";
import type { Change } from "./change.js";
import type { Scope } from "./step/scope.js";

/** A branch that arrived more checkpoints ago than this gets no link. */
const LINKS_REACH_BACK = 100;

/**
 * A span cannot outlive its process, and a run can. So the run's span only marks its start, and is stored with the run
 * as the parent of all that follows. A run from before tracing was on gets it at its next commit.
 */
export function beginTrace(change: Change): void {
  const { run } = change;
  if (run.trace || telemetryIsOff()) return;
  change.span = tracer.startSpan(`run ${run.workflow}`, {
    attributes: { ...about(run), "countersign.run.parent": run.parent },
  });
  run.trace = storedSpan(change.span);
}

/** Reports the waits that a commit has ended, at their true lengths. Call it in the run's trace. */
export function traceCommit({ run, now, span, requests, events, nextStep }: Change): void {
  if (telemetryIsOff()) return;
  const { workflow, status, usage } = run;
  // Another process may have ended the run, some time ago.
  const end = hasEnded(status) ? run.since : now;
  span?.end();
  for (const { id, version, status: outcome, openedAt, closedStep } of requests.values()) {
    if (closedStep !== nextStep) continue;
    const request = { "countersign.request.id": id, "countersign.request.version": version };
    recordSpan("review wait", openedAt, end, { ...about(run), ...request, "countersign.outcome": outcome });
    reviewDuration((end - openedAt) / 1000, { workflow, outcome });
  }
  if (!events.some(({ type }) => type === "run.ended")) return;
  recordSpan(`run ${status}`, run.createdAt, end, {
    ...about(run),
    "countersign.outcome": status,
    "countersign.usage.input_tokens": usage?.inputTokens,
    "countersign.usage.output_tokens": usage?.outputTokens,
    "countersign.usage.cost": usage?.cost,
  });
  runDuration((end - run.createdAt) / 1000, { workflow, outcome: status });
}

export function traceAttempt(
  { run }: Scope,
  { node, attempt, links }: { node: string; attempt: number; links?: Link[] },
  work: (spanId?: string) => Promise<Outcome>,
): Promise<Outcome> {
  if (telemetryIsOff()) return work();
  const attributes = { ...about(run), "countersign.executor": node, "countersign.attempt": attempt };
  let outcome = "stopped";
  const onEnd = (seconds: number, failure?: string): void =>
    executorDuration(seconds, { workflow: run.workflow, executor: node, outcome: failure ? "error" : outcome });
  return traced(`executor ${node}`, { attributes, links, source: "executor", onEnd }, async (span) => {
    const result = await work(storedSpan(span)?.spanId);
    outcome = result.kind === "suspended" ? "paused" : "ok";
    return result;
  });
}

/** The spans of the steps that last sent to a join. Their ids are in the history, since they may predate a restart. */
export async function linksInto({ sources }: Join, { store, step, outermost }: Scope): Promise<Link[]> {
  const ofRun = trace.getActiveSpan()?.spanContext();
  if (!ofRun || outermost) return [];
  const missing = new Set(sources);
  const links: Link[] = [];
  for (let at = step; missing.size > 0 && at > Math.max(0, step - LINKS_REACH_BACK); at--) {
    // Damage to the history must not stall a run for the sake of a link.
    const history = await loadHistory(store, at).catch((): History => ({}));
    const arrived = Object.entries(history)
      .map(([task, { log }]) => ({ node: task.slice(0, task.lastIndexOf("#")), spanId: log?.at(-1)?.span }))
      .filter(({ node }) => missing.has(node));
    for (const { node, spanId } of arrived) {
      missing.delete(node);
      if (spanId) links.push({ context: { ...ofRun, spanId } });
    }
  }
  return links;
}

/** In the run's trace, with a link to the trace that brought the answer. */
export function traceDecision(change: Change, decision: string, decide: () => Promise<Verdict>): Promise<Verdict> {
  if (telemetryIsOff()) return decide();
  const { run } = change;
  beginTrace(change);
  const caller = trace.getActiveSpan()?.spanContext();
  const tracing = {
    attributes: { ...about(run), "countersign.decision": decision },
    links: caller && [{ context: caller }],
  };
  return inRun(run, () =>
    traced("decision", tracing, async (span) => {
      const verdict = await decide();
      span.setAttribute("countersign.verdict", verdict.kind);
      if (verdict.kind === "refuse") span.setAttribute("countersign.refusal", verdict.refusal.reason);
      return verdict;
    }),
  );
}

function about({ id, workflow }: Pick<Run, "id" | "workflow">): Attributes {
  return { "countersign.run.id": id, "countersign.workflow": workflow };
}
