import type { Database, Statement } from "./database.js";

export interface StandIn {
  principal: string;
  standIn: string;
  endsAt: number;
}

const SELECT = 'SELECT principal, stand_in AS "standIn", ends_at AS "endsAt" FROM stand_ins WHERE ends_at > ?';

export function saveStandIn({ principal, standIn, endsAt }: StandIn): Statement {
  return {
    sql: `INSERT INTO stand_ins (principal, stand_in, ends_at) VALUES (?, ?, ?)
          ON CONFLICT (principal) DO UPDATE SET stand_in = excluded.stand_in, ends_at = excluded.ends_at`,
    params: [principal, standIn, endsAt],
  };
}

export function deleteStandIn(principal: string): Statement {
  return { sql: "DELETE FROM stand_ins WHERE principal = ?", params: [principal] };
}

export function activeStandIns(db: Database, now: number): Promise<StandIn[]> {
  return db.query(`${SELECT} ORDER BY principal`, [now]);
}

export async function principalsOf(db: Database, standIn: string, now: number): Promise<string[]> {
  return (await db.query<StandIn>(`${SELECT} AND stand_in = ? ORDER BY principal`, [now, standIn])).map(
    ({ principal }) => principal,
  );
}
