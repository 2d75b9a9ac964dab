import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Json, sha256 } from "../workflow/json.js";
import type { Database, Statement } from "./database.js";
import { isForgotten } from "./erasure.js";
import type { Run } from "./runs.js";

/** The chain of seals and of events that belong to no run. It sorts before every run's id, away from busy pages. */
export const WORKSPACE = "(workspace)";

const ROWS_PER_PAGE = 100;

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
  const contentText = content ? JSON.stringify(Object.assign({}, content, { salt: randomUUID() })) : null;
  const row: AuditRow = {
    run: head.run,
    seq: head.seq + 1,
    // A fraction of a millisecond, half a surrogate pair or a NUL would not come back as it was hashed.
    at: Math.floor(at),
    kind,
    actor: actor?.replace(/[\p{Surrogate}\0]/gu, "\uFFFD") ?? null,
    facts: JSON.stringify(
      contentText === null ? (facts ?? {}) : Object.assign({}, facts, { content: sha256(contentText) }),
    ),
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

const SELECT_CHAIN = "SELECT run_id AS run, seq, at, kind, actor, facts, content, hash FROM audit WHERE run_id = ?";

export async function entriesAfter(db: Database, run: string, seq: number, limit: number): Promise<AuditEntry[]> {
  return (await db.query<AuditRow>(`${SELECT_CHAIN} AND seq > ? ORDER BY seq LIMIT ?`, [run, seq, limit])).map(toEntry);
}

/** One chain, read a page at a time. */
export async function* chainRows(db: Database, run: string): AsyncGenerator<AuditRow> {
  const order = `ORDER BY seq LIMIT ${ROWS_PER_PAGE}`;
  let page = await db.query<AuditRow>(`${SELECT_CHAIN} ${order}`, [run]);
  for (;;) {
    yield* page;
    const last = page[ROWS_PER_PAGE - 1];
    if (!last) return;
    await nextTurn();
    page = await db.query(`${SELECT_CHAIN} AND seq > ? ${order}`, [run, last.seq]);
  }
}

export function toEntry({ run, seq, at, kind, actor, facts, content, hash }: AuditRow): AuditEntry {
  const erasable = content === null ? undefined : readFacts(content);
  return { run, seq, at, kind, actor: actor ?? undefined, facts: readFacts(facts), content: erasable, hash };
}

/** A row that has been tampered with must still be shown and exported, for verification to name it. */
export function readFacts(text: string): Facts {
  try {
    const facts: unknown = JSON.parse(text);
    return facts instanceof Object ? (facts as Facts) : { unreadable: text };
  } catch {
    return { unreadable: text };
  }
}

export async function wholeChain(db: Database, run: string): Promise<AuditRow[]> {
  const rows: AuditRow[] = [];
  for await (const row of chainRows(db, run)) rows.push(row);
  return rows;
}

export async function auditOf(db: Database, runId: string): Promise<AuditEntry[]> {
  return (await wholeChain(db, runId)).map(toEntry);
}
