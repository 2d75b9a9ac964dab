import { type Database, fromJson, type Statement } from "./database.js";
import type { RunFilter } from "./run-lists.js";

export type Box = "inbox" | "outbox";

export interface Mail<Payload = unknown> {
  /** The inbox takes an id once, for good. In the outbox, an id that is still there is sent once more. */
  id: string;
  /** Mail in one lane is handled one at a time, by position. */
  lane: string;
  position: number;
  runId?: string;
  payload: Payload;
}

export interface StoredMail<Payload = unknown> extends Mail<Payload> {
  generation: number;
  since: number;
  failures: number;
  fault?: MailFault;
}

/** A failure that people should know about. */
export interface MailFault {
  cause: string;
  message: string;
}

const ON_REPEAT: Record<Box, string> = {
  inbox: "DO NOTHING",
  outbox: "(id) DO UPDATE SET generation = outbox.generation + 1, due_at = excluded.due_at",
};

export function putMail(box: Box, { id, lane, position, runId, payload }: Mail, now: number, delay: number): Statement {
  return {
    sql: `INSERT INTO ${box} (id, lane, position, run_id, payload, generation, since, due_at, failures)
          VALUES (?, ?, ?, ?, ?, 1, ?, ?, 0) ON CONFLICT ${ON_REPEAT[box]}`,
    params: [id, lane, position, runId ?? null, JSON.stringify(payload), now, now + delay],
  };
}

/** Inbox mail counts once: a commit that finishes it for a second time fails whole. */
export function finishMail(box: Box, { id, generation, since }: StoredMail): Statement {
  if (box === "outbox")
    return { sql: "DELETE FROM outbox WHERE id = ? AND generation = ? AND since = ?", params: [id, generation, since] };
  // The row stays, without what was typed, so that a redelivery is recognised.
  const sql = "UPDATE inbox SET payload = NULL, fault = NULL WHERE id = ? AND payload IS NOT NULL";
  return { sql, params: [id], guard: "fence" };
}

export function deferMail(box: Box, mail: StoredMail, dueAt: number, now: number, fault?: MailFault): Statement[] {
  return [
    { sql: `UPDATE ${box} SET due_at = ? WHERE lane = ? AND payload IS NOT NULL`, params: [dueAt, mail.lane] },
    fault
      ? {
          sql: `UPDATE ${box} SET failures = ?, fault = ?, fault_since = COALESCE(fault_since, ?)
                WHERE id = ? AND payload IS NOT NULL`,
          params: [mail.failures, JSON.stringify(fault), now, mail.id],
        }
      : { sql: `UPDATE ${box} SET failures = ? WHERE id = ?`, params: [mail.failures, mail.id] },
  ];
}

/** Makes all that was put off due now. */
export function hastenMail(box: Box, now: number): Statement {
  return { sql: `UPDATE ${box} SET due_at = ? WHERE payload IS NOT NULL AND due_at > ?`, params: [now, now] };
}

export async function mailInLane(db: Database, box: Box, lane: string, limit: number): Promise<StoredMail[]> {
  const rows = await db.query<Omit<StoredMail<string>, "runId" | "fault"> & Record<"run_id" | "fault", string | null>>(
    `SELECT id, lane, position, run_id, payload, generation, since, failures, fault FROM ${box}
     WHERE lane = ? AND payload IS NOT NULL ORDER BY position LIMIT ?`,
    [lane, limit],
  );
  return rows.map((row) => ({
    ...row,
    runId: row.run_id ?? undefined,
    payload: JSON.parse(row.payload),
    fault: fromJson(row.fault),
  }));
}

export async function firstInLane(db: Database, box: Box, lane: string): Promise<StoredMail | undefined> {
  return (await mailInLane(db, box, lane, 1))[0];
}

export async function hasMail(db: Database, box: Box, id: string): Promise<boolean> {
  return (await db.query(`SELECT 1 FROM ${box} WHERE id = ?`, [id])).length > 0;
}

export async function dueLanes(db: Database, box: Box, now: number, limit: number): Promise<string[]> {
  const rows = await db.query<{ lane: string }>(
    `SELECT lane FROM ${box} WHERE payload IS NOT NULL AND due_at <= ? ORDER BY due_at LIMIT ?`,
    [now, limit],
  );
  return rows.map(({ lane }) => lane);
}

export interface FaultyMail extends MailFault {
  lane: string;
  runId: string;
  since: number;
}

export async function faultyMail(
  db: Database,
  box: Box,
  { program, workflow, limit }: RunFilter,
): Promise<FaultyMail[]> {
  // With EXISTS, PostgreSQL may go through all runs in place of the few faults.
  const rows = await db.query<{ lane: string; run_id: string; fault: string; fault_since: number }>(
    `SELECT lane, run_id, fault, fault_since FROM ${box}
     WHERE fault IS NOT NULL AND 1 = (
       SELECT 1 FROM runs WHERE runs.id = run_id AND requester = COALESCE(?, requester) AND workflow = COALESCE(?, workflow)
     ) ORDER BY fault_since LIMIT ?`,
    [program ?? null, workflow ?? null, limit],
  );
  return rows.map((row) => ({
    ...(JSON.parse(row.fault) as MailFault),
    lane: row.lane,
    runId: row.run_id,
    since: row.fault_since,
  }));
}
