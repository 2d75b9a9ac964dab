import type { Database, Statement } from "../../store/database.js";
import { editionOf } from "../../store/editions.js";
import type { Work, WorkQueue } from "../../store/fleet.js";
import type { Run } from "../../store/runs.js";
import { arrowsOf } from "../../workflow/diagram.js";
import { messageOf } from "../../workflow/errors.js";
import { jsonSchemaOf } from "../../workflow/form.js";
import type { Graph } from "../../workflow/graph.js";
import { type Json, sha256 } from "../../workflow/json.js";
import type { Clock } from "../clock.js";
import type { Logger } from "../options.js";
import { Workers } from "./workers.js";

export const RUNS_QUEUE = "runs";
const COMPLAIN_EVERY = 10_000;

interface Home {
  db: Database;
  clock: Clock;
  log: Logger;
  graphs: ReadonlyMap<string, Graph>;
}

/** This process and the others that drive the same database. On SQLite there are no others. */
export class Replicas {
  /** Numbers this process's workflow code among all that the database has seen. */
  edition = 0;
  readonly #home: Home;
  #joined: Promise<void> | undefined;
  #complainedAt = Number.NEGATIVE_INFINITY;

  constructor(home: Home) {
    this.#home = home;
  }

  get areMany(): boolean {
    return this.#home.db.fleet !== undefined;
  }

  /** Has this process take its share of some kind of work. */
  async queue(name: string, atOnce: number, work: Work): Promise<WorkQueue> {
    const { db, graphs } = this.#home;
    const { fleet } = db;
    if (!fleet) return new Workers(atOnce, work);
    this.#joined ??= editionOf(db, digestOfCode(graphs)).then((edition) => {
      this.edition = edition;
      return fleet.join(edition, (error) => this.#complain(error));
    });
    await this.#joined;
    return fleet.queue(name, atOnce, work);
  }

  /** Resolves when no process has work left in these queues. */
  idle(queues: WorkQueue[]): Promise<void> {
    return this.#home.db.fleet?.idle(queues) ?? idleHere(queues);
  }

  /** Statements that tell the others something when they commit. */
  announce(topic: string, message: Json): Statement[] {
    return this.#home.db.fleet?.announce(topic, message) ?? [];
  }

  /** `hear` gets `undefined` when messages may have been missed. */
  listen<Message>(topic: string, hear: (message: Message | undefined) => void): void {
    this.#home.db.fleet?.listen(topic, hear);
  }

  /** Whether newer code than ours has worked on the run. */
  isAhead(run: Pick<Run, "edition">): boolean {
    return this.areMany && run.edition > this.edition;
  }

  /** Whether a replica is up that has code for this run which we lack. With no edition, any newer replica may. */
  async haveBetter({ workflow, edition }: Pick<Run, "workflow"> & Partial<Pick<Run, "edition">>): Promise<boolean> {
    const { db, graphs } = this.#home;
    const lacksWorkflow = !graphs.has(workflow);
    if (!db.fleet || !(lacksWorkflow || (edition ?? 0) > this.edition)) return false;
    const others = (await db.fleet.editionsOn(RUNS_QUEUE)).filter((other) => other !== this.edition);
    return others.some((other) => other === edition || other > Math.max(edition ?? 0, this.edition));
  }

  /** While the server is away, every queue fails several times a second. */
  #complain(error: unknown): void {
    const { clock, log } = this.#home;
    if (Math.abs(clock.now() - this.#complainedAt) < COMPLAIN_EVERY) return;
    this.#complainedAt = clock.now();
    log.warn({ problem: messageOf(error) }, "The work queue failed; its work will be found again");
  }
}

/** Resolves when this process has no work under way in these queues. */
export async function idleHere(queues: WorkQueue[]): Promise<void> {
  for (;;) {
    const underWay = queues.flatMap((queue) => queue.underWay);
    if (underWay.length === 0) return;
    await Promise.all(underWay);
  }
}

/** Of what can be seen of the code: nodes, edges, schemas, and the steps' own functions. */
function digestOfCode(graphs: ReadonlyMap<string, Graph>): string {
  const shapes = [...graphs.values()].map((graph) => {
    const nodes = [...graph.nodes.values()].map((node) => [
      node.id,
      jsonSchemaOf(node.input),
      node.kind === "executor" ? String(node.run) : "",
    ]);
    return JSON.stringify([graph.name, nodes, arrowsOf(graph)]);
  });
  return sha256(shapes.sort().join());
}
