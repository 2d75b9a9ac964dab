import type { StoredSpan } from "../telemetry/context.js";
import { type Database, fromJson, type SqlValue, type Statement, toJson } from "./database.js";
import type { RunStatus } from "./run-status.js";

export { hasEnded, RESTORED, RUN_STATUSES, type RunStatus } from "./run-status.js";

/** Why a run cannot go on. */
export interface Stall {
  cause: string;
  /** In plain words, with what mends it. */
  message: string;
  node?: string;
  /** The effect, or the step, that only a person can allow to happen again. */
  effect?: string;
  /** Which of the keys issued for that effect is in doubt. */
  issue?: number;
  /** Set while the run is held after a restore. */
  hold?: Hold;
}

/** A run from a backup may have gone further than it shows. Nothing is done for it until that is known. */
export interface Hold {
  /** When the backup was taken. */
  takenAt: number;
  was: Pick<Run, "status" | "since" | "stall" | "wakeAt">;
  /** A look-up could not clear it, so a person has to decide. */
  lookedUp?: boolean;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cost: number;
  /** Spent since the last human answer. */
  stretch: { tokens: number; cost: number };
}

/** Where a run was started, and so where it is shown. */
export interface Origin {
  channel: string;
  /** A way to reach the requester there for a short while. */
  responseUrl?: string;
  /** Until its first request, only the requester sees the run. */
  private?: boolean;
  /** The run that took this one's place. */
  resumedAs?: string;
  /** Set when an admin has moved the run's cards. */
  movedTo?: string;
  /** The configured policy, and the configured target for webhooks, that a program picked. */
  policy?: string;
  webhook?: string;
}

export interface Run {
  id: string;
  workflow: string;
  requester: string;
  origin?: Origin;
  parent?: string;
  /** The span that all of the run's spans descend from, once tracing has been on. */
  trace?: StoredSpan;
  createdAt: number;
  /** Goes up with every commit, each of which is conditional on it. */
  version: number;
  title: string;
  status: RunStatus;
  /** When the status last changed. */
  since: number;
  stall?: Stall;
  /** What a slow step is doing, while the run is running. */
  activity?: string;
  /** When the driver should next look at the run unasked. */
  wakeAt?: number;
  /** The newest checkpoint, or -1 once the run has been forgotten. */
  step: number;
  requestCount: number;
  usage?: Usage;
  /** The version at which a worker last took the run over. Earlier workers can commit nothing more. */
  fence: number;
  /** How often its current superstep has been begun, as far as is known. */
  tries: number;
  /** The newest edition of the code that has moved it on, where there are replicas. */
  edition: number;
  auditCount: number;
  auditHead: string;
}

export type NewRun = Pick<Run, "workflow" | "requester" | "origin" | "parent" | "title">;

/** A run before its first commit. It has every field, as one that was read has, which makes both quick to copy. */
export function newRun(id: string, now: number, { workflow, requester, origin, parent, title }: NewRun): Run {
  return {
    id,
    workflow,
    requester,
    origin,
    parent,
    trace: undefined,
    createdAt: now,
    version: 0,
    title,
    status: "running",
    since: now,
    stall: undefined,
    activity: undefined,
    wakeAt: undefined,
    step: -1,
    requestCount: 0,
    usage: undefined,
    fence: 0,
    tries: 0,
    edition: 0,
    auditCount: 0,
    auditHead: "",
  };
}

interface RunRow {
  id: string;
  workflow: string;
  requester: string;
  origin: string | null;
  parent: string | null;
  trace: string | null;
  created_at: number;
  version: number;
  title: string;
  status: RunStatus;
  since: number;
  stall: string | null;
  activity: string | null;
  wake_at: number | null;
  step: number;
  request_count: number;
  usage: string | null;
  fence: number;
  tries: number;
  edition: number;
  audit_count: number;
  audit_head: string;
}

const CHANGING = [
  "version",
  "origin",
  "trace",
  "title",
  "status",
  "since",
  "stall",
  "activity",
  "wake_at",
  "step",
  "request_count",
  "usage",
  "fence",
  "tries",
  "edition",
  "audit_count",
  "audit_head",
];
const COLUMNS = ["id", "workflow", "requester", "parent", "created_at", ...CHANGING];
const INSERT = `INSERT INTO runs (${COLUMNS.join(", ")}) VALUES (${COLUMNS.map(() => "?").join(", ")})`;
const UPDATE = `UPDATE runs SET ${CHANGING.map((column) => `${column} = ?`).join(", ")} WHERE id = ? AND version = ?`;

/** Writes version N of a run, provided that the database still holds version N - 1. */
export function saveRun(run: Run): Statement {
  const changing: SqlValue[] = [
    run.version,
    toJson(run.origin),
    toJson(run.trace),
    run.title,
    run.status,
    run.since,
    toJson(run.stall),
    run.activity ?? null,
    run.wakeAt ?? null,
    run.step,
    run.requestCount,
    toJson(run.usage),
    run.fence,
    run.tries,
    run.edition,
    run.auditCount,
    run.auditHead,
  ];
  if (run.version > 1) return { sql: UPDATE, params: [...changing, run.id, run.version - 1], guard: true };
  const fixed = [run.id, run.workflow, run.requester, run.parent ?? null, run.createdAt];
  return { sql: INSERT, params: [...fixed, ...changing] };
}

/** Fails a commit if the run has been taken over since it had this fence. */
export function behindFence(id: string, fence: number): Statement {
  return { sql: "UPDATE runs SET fence = fence WHERE id = ? AND fence = ?", params: [id, fence], guard: "fence" };
}

export function forgiveTries(id: string, fence: number): Statement {
  return { sql: "UPDATE runs SET tries = 0 WHERE id = ? AND fence = ?", params: [id, fence] };
}

export async function findRun(db: Database, id: string): Promise<Run | undefined> {
  return (await selectRuns(db, "WHERE id = ?", [id]))[0];
}

/** Nothing, if the run is as `known`. Tries are forgiven with no new version, and a failover can repeat a version. */
export async function findRunIfChanged(db: Database, id: string, known?: Run): Promise<Run | undefined> {
  const { version = 0, tries = 0, auditHead = "" } = known ?? {};
  const clauses = "WHERE id = ? AND (version, tries, audit_head) <> (?, ?, ?)";
  return (await selectRuns(db, clauses, [id, version, tries, auditHead]))[0];
}

export function runsToWake(db: Database, now: number): Promise<Pick<Run, "id" | "status">[]> {
  return db.query("SELECT id, status FROM runs WHERE wake_at <= ? ORDER BY wake_at LIMIT 1000", [now]);
}

export async function selectRuns(db: Database, clauses: string, params: SqlValue[]): Promise<Run[]> {
  const rows = await db.query<RunRow>(`SELECT * FROM runs ${clauses}`, params);
  return rows.map((row) => ({
    id: row.id,
    workflow: row.workflow,
    requester: row.requester,
    origin: fromJson(row.origin),
    parent: row.parent ?? undefined,
    trace: fromJson(row.trace),
    createdAt: row.created_at,
    version: row.version,
    title: row.title,
    status: row.status,
    since: row.since,
    stall: fromJson(row.stall),
    activity: row.activity ?? undefined,
    wakeAt: row.wake_at ?? undefined,
    step: row.step,
    requestCount: row.request_count,
    usage: fromJson(row.usage),
    fence: row.fence,
    tries: row.tries,
    edition: row.edition,
    auditCount: row.audit_count,
    auditHead: row.audit_head,
  }));
}
