import type { Database } from "./database.js";

interface Pile {
  count: number;
  /** When the oldest came. */
  since: number | null;
}

/** What is piling up. It counts index entries, so it is for a scrape and not for every request. */
export interface Backlog {
  waiting: Pile;
  outbox: Pile;
  /** Runs that are stalled, or whose mail cannot be dealt with, by cause. */
  stalled: Map<string, number>;
}

export async function readBacklog(db: Database): Promise<Backlog> {
  const pile = async (from: string): Promise<Pile> =>
    (await db.query<Pile>(`SELECT COUNT(*) AS count, MIN(since) AS since FROM ${from}`))[0] as Pile;
  const troubles = await db.query<{ trouble: string; count: number }>(
    `SELECT stall AS trouble, COUNT(*) AS count FROM runs WHERE status = 'stalled' GROUP BY stall
     UNION ALL SELECT fault, COUNT(DISTINCT run_id) FROM outbox WHERE fault IS NOT NULL GROUP BY fault
     UNION ALL SELECT fault, COUNT(DISTINCT run_id) FROM inbox WHERE fault IS NOT NULL GROUP BY fault`,
  );
  const stalled = new Map<string, number>();
  for (const { trouble, count } of troubles) {
    const { cause } = JSON.parse(trouble) as { cause: string };
    stalled.set(cause, (stalled.get(cause) ?? 0) + count);
  }
  return { waiting: await pile("runs WHERE status = 'waiting'"), outbox: await pile("outbox"), stalled };
}
