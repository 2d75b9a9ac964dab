import { findRun, hasEnded, type Run } from "../store/runs.js";
import type { Json } from "../workflow/json.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import type { RunEventBody } from "./events.js";

const TOPIC = "events";

type Told = [run: string, event: RunEventBody];

/** A commit's events reach the other replicas with the commit itself, so no crash can come between the two. */
export function announceEvents({ replicas }: Core, change: Change): void {
  if (!replicas.areMany || change.events.length === 0) return;
  const told = change.events.map((event): Told => [change.run.id, event]);
  change.write(replicas.announce(TOPIC, told as Json));
}

/** Passes live events to the other replicas, and gives theirs to `hear` and to this process's listeners. */
export function exchangeEvents(core: Core, hear: (...told: Told) => void): void {
  const { db, events, replicas } = core;
  if (!replicas.areMany) return;
  const unsent: Told[] = [];
  let isSending = false;

  async function send(): Promise<void> {
    isSending = true;
    while (unsent.length > 0) await db.commit(replicas.announce(TOPIC, unsent.splice(0) as Json)).catch(() => {});
    isSending = false;
  }
  events.onLive = (run, event) => {
    unsent.push([run, event]);
    if (!isSending) void send();
  };

  function deliver(...told: Told): void {
    hear(...told);
    events.deliver(...told);
  }
  async function catchUp(): Promise<void> {
    for (const id of events.followed) {
      const run = await findRun(db, id);
      const event = run && settlingOf(run);
      if (event) deliver(id, event);
    }
  }
  replicas.listen<Told[]>(TOPIC, (told) => {
    if (told) for (const each of told) deliver(...each);
    // If the database is gone again, there will be another reconnection.
    else catchUp().catch(() => {});
  });
}

function settlingOf({ status, stall }: Run): RunEventBody | undefined {
  if (hasEnded(status)) return { type: "run.ended", status };
  if (stall) return { type: "run.stalled", stall };
  return status === "waiting" ? { type: "run.waiting" } : undefined;
}
