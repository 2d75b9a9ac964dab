import type { Json } from "../workflow/json.js";
import type { Database, Statement } from "./database.js";
import type { RunStore } from "./run-store.js";

/** What an unfinished task has done so far. */
export interface Note {
  task: string;
  name: string;
  value: Json;
}

export function saveNote({ runId, parts }: RunStore, { task, name, value }: Note): Statement[] {
  const statements: Statement[] = [];
  const packed = parts.pack(value, statements);
  statements.push({
    sql: `INSERT INTO notes (run_id, task, name, value) VALUES (?, ?, ?, ?)
          ON CONFLICT (run_id, task, name) DO UPDATE SET value = excluded.value`,
    params: [runId, task, name, packed],
  });
  return statements;
}

export function deleteNote(runId: string, task: string, name: string): Statement {
  return { sql: "DELETE FROM notes WHERE run_id = ? AND task = ? AND name = ?", params: [runId, task, name] };
}

export function deleteNotesNamed(runId: string, name: string): Statement {
  return { sql: "DELETE FROM notes WHERE run_id = ? AND name = ?", params: [runId, name] };
}

/** With their values as they are stored. */
export function packedNotes(db: Database, runId: string): Promise<(Note & { value: string })[]> {
  return db.query("SELECT task, name, value FROM notes WHERE run_id = ? ORDER BY task, name", [runId]);
}

export async function loadNotes({ db, runId, parts }: RunStore): Promise<Note[]> {
  const rows = await packedNotes(db, runId);
  return Promise.all(
    rows.map(async (row) => ({ ...row, value: await parts.unpack<Json>(row.value, `The progress of ${row.task}`) })),
  );
}

export async function findNote<T>({ db, runId, parts }: RunStore, task: string, name: string): Promise<T | undefined> {
  const sql = "SELECT value FROM notes WHERE run_id = ? AND task = ? AND name = ?";
  const [row] = await db.query<{ value: string }>(sql, [runId, task, name]);
  return row && parts.unpack<T>(row.value, `The note "${name}"`);
}
