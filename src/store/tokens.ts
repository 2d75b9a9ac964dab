import type { Database, SqlValue, Statement } from "./database.js";

export const SCOPES = ["reviews", "runs", "metrics", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

/** A token that has not been revoked. The secret itself is never stored. */
export interface Token {
  name: string;
  hash: string;
  scopes: Scope[];
  createdAt: number;
}

/** Conflicts if the name is taken. */
export function insertToken({ name, hash, scopes, createdAt }: Token): Statement {
  return {
    sql: "INSERT INTO tokens (name, hash, scopes, created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
    params: [name, hash, scopes.join(" "), createdAt],
    guard: true,
  };
}

export function deleteToken(hash: string): Statement {
  return { sql: "DELETE FROM tokens WHERE hash = ?", params: [hash] };
}

export async function findToken(db: Database, hash: string): Promise<Token | undefined> {
  return (await selectTokens(db, "WHERE hash = ?", [hash]))[0];
}

export function listTokens(db: Database): Promise<Token[]> {
  return selectTokens(db, "ORDER BY name", []);
}

async function selectTokens(db: Database, clauses: string, params: SqlValue[]): Promise<Token[]> {
  const rows = await db.query<Omit<Token, "scopes"> & { scopes: string }>(
    `SELECT name, hash, scopes, created_at AS "createdAt" FROM tokens ${clauses}`,
    params,
  );
  return rows.map((row) => ({ ...row, scopes: row.scopes.split(" ") as Scope[] }));
}
