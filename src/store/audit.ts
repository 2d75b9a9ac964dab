import { randomUUID } from "node:crypto";
import { type Json, sha256 } from "../workflow/json.js";
import { type Database, fromJson, type Statement } from "./database.js";
import type { Run } from "./runs.js";

export type Facts = Record<string, Json | undefined>;

export interface AuditEvent {
  kind: string;
  actor?: string;
  /** Ids, digests and decisions. They are hashed into the chain, and so are kept for good. */
  facts?: Facts;
  /** What people and services wrote. The chain holds only its salted digest, so it can be erased. */
  content?: Facts;
}

export interface AuditEntry extends AuditEvent {
  run: string;
  seq: number;
  at: number;
  facts: Facts;
  hash: string;
}

/** Adds an entry to the run's own chain and moves the run's head, so no writer queues behind another run. */
export function appendAudit(run: Run, at: number, { kind, actor, facts, content }: AuditEvent): Statement {
  const contentText = content ? JSON.stringify({ ...content, salt: randomUUID() }) : null;
  const factsText = JSON.stringify(contentText ? { ...facts, content: sha256(contentText) } : (facts ?? {}));
  const columns = [run.id, ++run.auditCount, at, kind, actor ?? null, factsText];
  run.auditHead = sha256(run.auditHead + JSON.stringify(columns));
  return {
    sql: "INSERT INTO audit (run_id, seq, at, kind, actor, facts, content, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    params: [...columns, contentText, run.auditHead],
  };
}

export async function auditOf(db: Database, runId: string): Promise<AuditEntry[]> {
  const rows = await db.query<{
    seq: number;
    at: number;
    kind: string;
    actor: string | null;
    facts: string;
    content: string | null;
    hash: string;
  }>("SELECT seq, at, kind, actor, facts, content, hash FROM audit WHERE run_id = ? ORDER BY seq", [runId]);
  return rows.map((row) => ({
    run: runId,
    ...row,
    actor: row.actor ?? undefined,
    facts: JSON.parse(row.facts) as Facts,
    content: fromJson(row.content),
  }));
}
