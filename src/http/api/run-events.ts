import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { z } from "zod";
import type { RunEventBody } from "../../runtime/events.js";
import { iso } from "../../runtime/reports/views.js";
import { type AuditEntry, entriesAfter } from "../../store/audit.js";
import { findRun, hasEnded } from "../../store/runs.js";
import { visibleRun } from "./caller.js";
import { ById, type Call, endpoint } from "./endpoint.js";
import { Problem } from "./problem.js";
import { Wakeup } from "./wakeup.js";

const PAGE = 20;
/** Proxies close a connection that stays silent. */
const HEARTBEAT_EVERY = 15_000;
/** Live events are dropped while a reader is this many bytes behind. */
const MOST_BUFFERED = 256 * 1024;

/** These have an entry in the audit chain, which is sent in their place. */
const STORED = new Set<RunEventBody["type"]>([
  "run.started",
  "run.stalled",
  "run.ended",
  "request",
  "response",
  "deadline",
  "caller.asked",
]);

export const runEventsEndpoint = endpoint({
  name: "streamRunEvents",
  summary: "Follow a run until it ends. Events with an id are stored, and are replayed after Last-Event-ID",
  method: "get",
  path: "/runs/:id/events",
  scope: "runs",
  params: ById,
  headers: z.object({ "last-event-id": z.coerce.number().int().min(0).default(0) }),
  async handle(call) {
    const { api, caller, params, headers, response } = call;
    const run = await visibleRun(api.engine.db, caller, params.id);
    const after = headers["last-event-id"];
    if (after > run.auditCount) throw new Problem(400, "invalid", `This run has no event ${after}.`);
    // An EventSource reconnects after every other answer.
    if (hasEnded(run.status) && after === run.auditCount) return void response.writeHead(204).end();
    response
      .writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" })
      .write("retry: 1000\n\n");
    await follow(call, response, run.id, after);
    response.end();
  },
});

/** Stored events are read only as fast as the client takes them, so a slow one costs a page of them at most. */
async function follow(
  { api: { engine }, signal }: Call,
  response: ServerResponse,
  id: string,
  after: number,
): Promise<void> {
  const sendLive = (text: string): unknown => response.writableLength < MOST_BUFFERED && response.write(text);
  const wakeup = new Wakeup(engine.clock, signal);
  const stop = engine.events.listen(id, (event) => {
    if (event && !STORED.has(event.type)) sendLive(frame({ ...event, run: id }));
    if (event?.type !== "text") wakeup.ring();
  });
  try {
    for (let last = after; !signal.aborted; ) {
      // Read first, so that the entries of a run that has ended are all there.
      const run = await findRun(engine.db, id);
      const entries = await entriesAfter(engine.db, id, last, PAGE);
      for (const entry of entries) {
        response.write(`id: ${entry.seq}\n${frame(storedEvent(entry))}`);
        last = entry.seq;
        if (response.writableNeedDrain) await once(response, "drain", { signal });
      }
      if (entries.length === PAGE) continue;
      if (!run || hasEnded(run.status)) return;
      while (!(await wakeup.within(HEARTBEAT_EVERY)) && !signal.aborted) sendLive(":\n\n");
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    // What it has not read would otherwise be kept for it.
    response.destroy();
  } finally {
    stop();
  }
}

function storedEvent({ run, kind, at, actor, facts, content }: AuditEntry): { type: string } {
  return Object.assign({}, facts, content, {
    content: undefined,
    salt: undefined,
    type: kind,
    run,
    at: iso(at),
    by: actor,
  });
}

function frame<Event extends { type: string }>(event: Event): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}
