import { setTimeout as delay } from "node:timers/promises";
import { findRun, hasEnded, type Run } from "../../store/runs.js";
import type { Json } from "../../workflow/json.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import type { Driver } from "../driver.js";
import type { RunEventBody } from "../events.js";

const TOPIC = "events";
/** Most steps commit sooner, and their live events then cost no round trip. */
const GATHER_FOR = 25;

type Told = [run: string, event: RunEventBody];
type Home = Core & { driver: Driver };

/** Passes events to the other replicas, and gives theirs to this process's driver and listeners. */
export class News {
  readonly #home: Home;
  /** Events that belong to no commit. */
  #live: Told[] = [];
  #isSending = false;
  #batch: { told: Told[]; sent: Promise<void> } | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  open(): void {
    const { events, replicas } = this.#home;
    if (!replicas.areMany) return;
    events.onLive = (run, event) => {
      this.#live.push([run, event]);
      if (!this.#isSending) void this.#sendLive();
    };
    replicas.listen<Told[]>(TOPIC, (told) => {
      if (told) for (const each of told) this.#deliver(...each);
      // If the database is gone again, there will be another reconnection.
      else this.#catchUp().catch(() => {});
    });
  }

  /** A commit's events go with the commit itself, so no crash can come between the two. Earlier live ones go first. */
  announce(change: Change): void {
    const { replicas } = this.#home;
    const { id } = change.run;
    if (!replicas.areMany || change.events.length === 0) return;
    const told = [...this.#live.filter(([run]) => run === id), ...change.events.map((event): Told => [id, event])];
    this.#live = this.#live.filter(([run]) => run !== id);
    change.write(replicas.announce(TOPIC, told as Json));
  }

  /** Live events of the run that a commit on another connection could overtake. */
  onItsWay(id: string): Promise<void> | undefined {
    return this.#batch?.told.some(([run]) => run === id) ? this.#batch.sent : undefined;
  }

  async #sendLive(): Promise<void> {
    const { db, replicas } = this.#home;
    this.#isSending = true;
    while (this.#live.length > 0) {
      await delay(GATHER_FOR);
      const told = this.#live.splice(0);
      if (told.length === 0) break;
      this.#batch = { told, sent: db.commit(replicas.announce(TOPIC, told as Json)).catch(() => {}) };
      await this.#batch.sent;
      this.#batch = undefined;
    }
    this.#isSending = false;
  }

  #deliver(...told: Told): void {
    this.#home.driver.hear(...told);
    this.#home.events.deliver(...told);
  }

  async #catchUp(): Promise<void> {
    const { db, driver, events } = this.#home;
    for (const id of new Set([...events.followed, ...driver.driven])) {
      const run = await findRun(db, id);
      const event = run && settlingOf(run);
      if (event) this.#deliver(id, event);
    }
  }
}

function settlingOf({ status, stall }: Run): RunEventBody | undefined {
  if (hasEnded(status)) return { type: "run.ended", status };
  if (stall) return { type: "run.stalled", stall };
  return status === "waiting" ? { type: "run.waiting" } : undefined;
}
