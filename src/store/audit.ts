import { randomUUID } from "node:crypto";
import { type Json, sha256 } from "../workflow/json.js";
import { type Database, fromJson, type Statement } from "./database.js";
import { isForgotten } from "./erasure.js";
import type { Run } from "./runs.js";

/** The chain of seals and of events that belong to no run. It sorts before every run's id, away from busy pages. */
export const WORKSPACE = "(workspace)";

export type Facts = Record<string, Json | undefined>;

export interface AuditEvent {
  kind: string;
  actor?: string;
  /** Ids, digests and decisions. They are hashed into the chain, and so are kept for good. */
  facts?: Facts;
  /** What people and services wrote. The chain holds only its salted digest, as the fact `content`, so it can be erased. */
  content?: Facts;
}

export interface AuditEntry extends AuditEvent {
  run: string;
  seq: number;
  at: number;
  facts: Facts;
  hash: string;
}

/** An entry as it is stored and hashed: its facts and content are JSON text. */
export interface AuditRow {
  run: string;
  seq: number;
  at: number;
  kind: string;
  actor: string | null;
  facts: string;
  content: string | null;
  hash: string;
}

/** The last entry of a chain. */
export type Head = Pick<AuditRow, "run" | "seq" | "hash">;

export function emptyHead(run: string): Head {
  return { run, seq: 0, hash: "" };
}

export function hashOf(previous: string, { run, seq, at, kind, actor, facts }: Omit<AuditRow, "hash">): string {
  return sha256(previous + JSON.stringify([run, seq, at, kind, actor, facts]));
}

export function rowAfter(head: Head, at: number, { kind, actor, facts, content }: AuditEvent): AuditRow {
  const contentText = content ? JSON.stringify({ ...content, salt: randomUUID() }) : null;
  const row: AuditRow = {
    run: head.run,
    seq: head.seq + 1,
    at,
    kind,
    // Half a surrogate pair would not come back from storage as it was hashed.
    actor: actor?.replace(/\p{Surrogate}/gu, "\uFFFD") ?? null,
    facts: JSON.stringify({ ...facts, content: contentText === null ? undefined : sha256(contentText) }),
    content: contentText,
    hash: "",
  };
  row.hash = hashOf(head.hash, row);
  return row;
}

export function insertRow({ run, seq, at, kind, actor, facts, content, hash }: AuditRow): Statement {
  return {
    sql: "INSERT INTO audit (run_id, seq, at, kind, actor, facts, content, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    params: [run, seq, at, kind, actor, facts, content, hash],
  };
}

/** Adds an entry to the run's own chain and moves the run's head, so no writer queues behind another run. */
export function appendAudit(run: Run, at: number, event: AuditEvent): Statement {
  const head = { run: run.id, seq: run.auditCount, hash: run.auditHead };
  // Nothing would come back to erase the words of a late reply.
  const row = rowAfter(head, at, isForgotten(run) ? { ...event, content: undefined } : event);
  run.auditCount = row.seq;
  run.auditHead = row.hash;
  return insertRow(row);
}

export async function auditOf(db: Database, runId: string): Promise<AuditEntry[]> {
  const rows = await db.query<AuditRow>(
    "SELECT run_id AS run, seq, at, kind, actor, facts, content, hash FROM audit WHERE run_id = ? ORDER BY seq",
    [runId],
  );
  return rows.map((row) => ({
    ...row,
    actor: row.actor ?? undefined,
    facts: JSON.parse(row.facts) as Facts,
    content: fromJson(row.content),
  }));
}
