import type { Database, Statement } from "./database.js";

export type Role = "started" | "awaited" | "decided";

/** An index from people to the runs that concern them. `who` is a person, a group, or "#" and a channel's id. */
export interface Involvement {
  runId: string;
  /** The request, or 0 for the run itself. */
  ordinal: number;
  role: Role;
  who: string;
  requester: string;
  at: number;
}

/** However many of a person's own runs wait in a channel, skipping them costs no more than this many rows. */
const LONGEST_SCAN = 2000;

export function involve({ runId, ordinal, role, who, requester, at }: Involvement): Statement {
  return {
    sql: "INSERT INTO involvement (run_id, ordinal, role, who, requester, at) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
    params: [runId, ordinal, role, who, requester, at],
  };
}

export function awaitNobody(runId: string, ordinal: number): Statement {
  return {
    sql: "DELETE FROM involvement WHERE run_id = ? AND ordinal = ? AND role = 'awaited'",
    params: [runId, ordinal],
  };
}

/** What is awaited comes oldest first, and all else newest first. `except` leaves one requester's runs out. */
export function involvementOf(
  db: Database,
  who: string,
  role: Role,
  limit: number,
  except = "",
): Promise<Pick<Involvement, "runId" | "ordinal" | "at">[]> {
  const order = `ORDER BY at ${role === "awaited" ? "ASC" : "DESC"}`;
  return db.query(
    `SELECT run_id AS "runId", ordinal, at
     FROM (SELECT * FROM involvement WHERE who = ? AND role = ? ${order} LIMIT ${LONGEST_SCAN}) AS nearest
     WHERE requester <> ? ${order} LIMIT ?`,
    [who, role, except, limit],
  );
}

export async function isAnyInvolved(db: Database, prefix: string): Promise<boolean> {
  const [next] = await db.query<{ who: string }>("SELECT who FROM involvement WHERE who > ? ORDER BY who LIMIT 1", [
    prefix,
  ]);
  return next?.who.startsWith(prefix) ?? false;
}
