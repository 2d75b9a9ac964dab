import type { IncomingMessage } from "node:http";
import { programId } from "../../review/programs.js";
import { UnknownRun } from "../../runtime/ledger.js";
import type { Database } from "../../store/database.js";
import { findRun, type Run } from "../../store/runs.js";
import { findToken, type Scope, type Token } from "../../store/tokens.js";
import { sha256 } from "../../workflow/json.js";
import { Problem } from "./problem.js";

export interface Caller extends Token {
  /** As a run's requester, and in the audit trail. */
  id: string;
  isAdmin: boolean;
}

export function badToken(): Problem {
  return new Problem(401, "bad-token", "This token is not known, or has been revoked.");
}

export async function authenticate(db: Database, { headers }: IncomingMessage): Promise<Caller> {
  const [, secret] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  if (!secret) {
    const advice = 'Send "Authorization: Bearer TOKEN". To make a token: countersign tokens create NAME';
    throw new Problem(401, "no-token", advice);
  }
  const token = await findToken(db, sha256(secret));
  if (!token) throw badToken();
  return { ...token, id: programId(token.name), isAdmin: token.scopes.includes("admin") };
}

function hasScope({ isAdmin, scopes }: Caller, scope: Scope): boolean {
  return isAdmin || scopes.includes(scope);
}

export function requireScope(caller: Caller, scope: Scope): void {
  if (!hasScope(caller, scope)) throw new Problem(403, "missing-scope", `This token lacks the scope "${scope}".`);
}

/** Another caller's run is refused just as one that does not exist. */
export async function visibleRun(db: Database, caller: Caller, id: string): Promise<Run> {
  const run = await findRun(db, id);
  if (!run || !(caller.isAdmin || run.requester === caller.id)) throw new UnknownRun(id);
  return run;
}
