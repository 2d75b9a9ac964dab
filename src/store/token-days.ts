import type { Database, Statement } from "./database.js";

/** The tokens that models have used on a day, which is counted from 1970. */
export async function tokensOn(db: Database, day: number): Promise<number> {
  return (await db.query<{ tokens: number }>("SELECT tokens FROM token_days WHERE day = ?", [day]))[0]?.tokens ?? 0;
}

export function addTokens(day: number, tokens: number): Statement {
  return {
    sql: "INSERT INTO token_days (day, tokens) VALUES (?, ?) ON CONFLICT (day) DO UPDATE SET tokens = token_days.tokens + excluded.tokens",
    params: [day, tokens],
  };
}
