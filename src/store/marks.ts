import type { Database, Statement } from "./database.js";

/** When something last happened, such as a daily post, so that a restart does not make it happen again. */
export async function lastMark(db: Database, name: string): Promise<number | undefined> {
  return (await db.query<{ at: number }>("SELECT at FROM marks WHERE name = ?", [name]))[0]?.at;
}

export function setMark(name: string, at: number): Statement {
  return {
    sql: "INSERT INTO marks (name, at) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET at = excluded.at",
    params: [name, at],
  };
}
