import type { Database, Statement } from "./database.js";
import { lastMark, setMark } from "./marks.js";

const BACKUP = "backup";
/** The mark of a SQLite file whose content has gone to PostgreSQL. */
export const MOVED = "moved";
const NEVER = Number.MAX_SAFE_INTEGER;

/** Says that the database is a copy from that time. A copy of a copy keeps the earlier time. */
export function markAsBackup(takenAt: number): Statement {
  return markOnce(BACKUP, takenAt);
}

/** Set only in a backup whose runs have not been held yet. */
export function backupTakenAt(db: Database): Promise<number | undefined> {
  return lastMark(db, BACKUP);
}

export function unmarkBackup(): Statement {
  return { sql: "DELETE FROM marks WHERE name = ?", params: [BACKUP], guard: true };
}

/** For a copy that has no mark: it is no older than the last thing that it recorded. */
export const LAST_ACTIVITY = "SELECT COALESCE(MAX(at), 0) AS at FROM audit";

/** Keeps a held run's deadlines from firing, and remembers for good that the run may have gone further than it shows. */
export function suspendRun(runId: string, takenAt: number): Statement[] {
  return [markOnce(`restored ${runId}`, takenAt), moveDeadlines(runId, NEVER)];
}

/** Looking at a deadline early does no harm: it is then put back to its proper time. */
export function resumeDeadlines(runId: string, now: number): Statement {
  return moveDeadlines(runId, now);
}

/** When the backup was taken, if the run was unfinished in one that has been restored. */
export function restoredFrom(db: Database, runId: string): Promise<number | undefined> {
  return lastMark(db, `restored ${runId}`);
}

/** What the run's cards show is not known, so they are drawn again. */
export function markOverruled(runId: string, now: number): Statement[] {
  return [
    setMark(`released ${runId}`, now),
    { sql: "UPDATE posts SET digest = '' WHERE run_id = ? AND name LIKE 'card %'", params: [runId] },
  ];
}

/** When a person released the run, whatever may have happened to it after the backup. */
export function overruledAt(db: Database, runId: string): Promise<number | undefined> {
  return lastMark(db, `released ${runId}`);
}

/** The run was cancelled while it was held, so its cards may know more than it does. */
export function markAbandoned(runId: string, now: number): Statement {
  return setMark(`abandoned ${runId}`, now);
}

export async function isAbandoned(db: Database, runId: string): Promise<boolean> {
  return (await lastMark(db, `abandoned ${runId}`)) !== undefined;
}

function markOnce(name: string, at: number): Statement {
  return { sql: "INSERT INTO marks (name, at) VALUES (?, ?) ON CONFLICT DO NOTHING", params: [name, at] };
}

function moveDeadlines(runId: string, dueAt: number): Statement {
  return { sql: "UPDATE requests SET due_at = ? WHERE run_id = ? AND due_at IS NOT NULL", params: [dueAt, runId] };
}
