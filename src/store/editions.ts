import type { Database } from "./database.js";

/** Numbers versions of the workflows' code in the order in which they first drove the database. */
export async function editionOf(db: Database, digest: string): Promise<number> {
  for (;;) {
    const [known] = await db.query<{ number: number }>("SELECT number FROM editions WHERE digest = ?", [digest]);
    if (known) return known.number;
    const sql = `INSERT INTO editions (digest, number) VALUES (?, (SELECT COUNT(*) + 1 FROM editions))
                 ON CONFLICT DO NOTHING`;
    await db.commit([{ sql, params: [digest] }]);
  }
}
