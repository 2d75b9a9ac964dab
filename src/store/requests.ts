import { NO_PROGRESS } from "../review/progress.js";
import {
  type Progress,
  parseRequestId,
  type RequestHead,
  type RequestStatus,
  requestId,
  type StoredRequest,
} from "../review/request.js";
import { digestOf } from "../workflow/json.js";
import { Damaged, type Database, type SqlValue, type Statement } from "./database.js";
import { type RunStore, runStore } from "./run-store.js";

interface RequestRow {
  ordinal: number;
  card: number;
  version: number;
  task: string;
  name: string;
  series: string;
  step: number;
  opened_at: number;
  digest: string;
  status: RequestStatus;
  progress: string;
}

type Content = Pick<StoredRequest, "subject" | "view" | "terms">;

export function insertRequest({ parts }: RunStore, request: StoredRequest, dueAt: number | undefined): Statement[] {
  const { runId, ordinal, card, version, task, name, series, step, openedAt, digest, subject, view, terms } = request;
  const statements: Statement[] = [];
  const content = parts.pack({ subject, view, terms }, statements);
  const fixed = [runId, ordinal, card, version, task, name, series, step, openedAt, digest, content];
  statements.push({
    sql: `INSERT INTO requests
            (run_id, ordinal, card, version, task, name, series, step, opened_at, digest, content, status, progress, due_at)
          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    params: [...fixed, request.status, progressOf(request), dueAt ?? null],
  });
  return statements;
}

/** A request's content never changes. Only what people have done with it does. */
export function updateRequest(request: RequestHead, dueAt: number | undefined): Statement {
  return {
    sql: "UPDATE requests SET status = ?, progress = ?, due_at = ? WHERE run_id = ? AND ordinal = ?",
    params: [request.status, progressOf(request), dueAt ?? null, request.runId, request.ordinal],
  };
}

export interface RequestKey {
  runId: string;
  ordinal: number;
}

export function dueRequests(db: Database, now: number, limit: number): Promise<RequestKey[]> {
  return db.query('SELECT run_id AS "runId", ordinal FROM requests WHERE due_at <= ? ORDER BY due_at LIMIT ?', [
    now,
    limit,
  ]);
}

export function postponeRequest({ runId, ordinal }: RequestKey, dueAt: number): Statement {
  return {
    sql: "UPDATE requests SET due_at = ? WHERE run_id = ? AND ordinal = ? AND due_at IS NOT NULL",
    params: [dueAt, runId, ordinal],
  };
}

export async function findRequest(store: RunStore, ordinal: number): Promise<RequestHead | undefined> {
  return (await selectHeads(store, "AND ordinal = ?", [ordinal]))[0];
}

export function requestHead(db: Database, id: string): Promise<RequestHead | undefined> {
  const { runId = "", ordinal = 0 } = parseRequestId(id) ?? {};
  return findRequest(runStore(db, runId), ordinal);
}

export async function requestNamed(db: Database, id: string): Promise<StoredRequest | undefined> {
  const head = await requestHead(db, id);
  return head && withContent(runStore(db, head.runId), head);
}

export async function latestOfSeries(store: RunStore, series: string): Promise<RequestHead | undefined> {
  return (await selectHeads(store, "AND series = ? ORDER BY ordinal DESC LIMIT 1", [series]))[0];
}

export async function latestRequest(store: RunStore): Promise<RequestHead | undefined> {
  return (await selectHeads(store, "ORDER BY ordinal DESC LIMIT 1", []))[0];
}

export async function latestOfCard(store: RunStore, card: number): Promise<RequestHead | undefined> {
  return (await selectHeads(store, "AND card = ? ORDER BY ordinal DESC LIMIT 1", [card]))[0];
}

export function openRequests(store: RunStore): Promise<RequestHead[]> {
  return selectHeads(store, "AND status = 'open' ORDER BY ordinal", []);
}

export function allRequests(store: RunStore): Promise<RequestHead[]> {
  return selectHeads(store, "ORDER BY ordinal", []);
}

export async function withContent(store: RunStore, head: RequestHead): Promise<StoredRequest> {
  return "subject" in head ? (head as StoredRequest) : readContent(store, head);
}

/** Adds the stored subject, checked against the digest that people answer to. */
export async function readContent({ db, runId, parts }: RunStore, head: RequestHead): Promise<StoredRequest> {
  const what = `Request ${head.ordinal} of this run`;
  const [row] = await db.query<{ content: string }>("SELECT content FROM requests WHERE run_id = ? AND ordinal = ?", [
    runId,
    head.ordinal,
  ]);
  const content = row && (await parts.unpack<Content>(row.content, what));
  if (!content || digestOf(content.subject) !== head.digest) throw new Damaged(what);
  return { subject: content.subject, view: content.view, terms: content.terms, ...head };
}

const PROGRESS = Object.keys(NO_PROGRESS) as (keyof Progress)[];

function progressOf(request: Progress): string {
  const progress: Record<string, unknown> = {};
  for (const key of PROGRESS) {
    const value = request[key];
    if (value !== undefined && !(Array.isArray(value) && value.length === 0)) progress[key] = value;
  }
  return JSON.stringify(progress);
}

async function selectHeads({ db, runId }: RunStore, clauses: string, params: SqlValue[]): Promise<RequestHead[]> {
  const rows = await db.query<RequestRow>(
    `SELECT ordinal, card, version, task, name, series, step, opened_at, digest, status, progress
     FROM requests WHERE run_id = ? ${clauses}`,
    [runId, ...params],
  );
  return rows.map((row) => ({
    id: requestId(runId, row.ordinal),
    runId,
    ordinal: row.ordinal,
    card: row.card,
    version: row.version,
    task: row.task,
    name: row.name,
    series: row.series,
    step: row.step,
    openedAt: row.opened_at,
    digest: row.digest,
    status: row.status,
    ...NO_PROGRESS,
    ...(JSON.parse(row.progress) as Progress),
  }));
}
