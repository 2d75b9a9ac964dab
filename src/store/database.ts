import { CountersignError, Interruption } from "../workflow/errors.js";
import type { Fleet } from "./fleet.js";

export type SqlValue = string | number | null;

/** One write, as data. SQL uses `?` placeholders and only what SQLite and PostgreSQL share. */
export interface Statement {
  sql: string;
  params: SqlValue[];
  /** Unless this statement changes a row, the whole commit fails: with `Superseded` for a fence, else with `Conflict`. */
  guard?: true | "fence";
  /** Called once the commit is on disk. */
  onCommit?: () => void;
}

/** A driver takes runs forward. A visitor only looks at them and asks for changes. */
export type Role = "driver" | "visitor";

export interface OpenOptions {
  /** Whether a database that does not exist yet is made. Default: only by a driver. */
  create?: boolean;
}

/** All that differs between databases. */
export interface Database {
  /** Set for a driver that may have other drivers beside it. */
  readonly fleet?: Fleet;
  query<Row>(sql: string, params?: SqlValue[]): Promise<Row[]>;
  /** All or nothing, and on disk when it resolves. */
  commit(statements: Statement[]): Promise<void>;
  /** Removes every trace of deleted rows from the database's files. Other writers wait meanwhile. */
  scrub(): Promise<void>;
  /** Why nothing can be stored now, and what to do about it. Once set, it stays until `probe` succeeds. */
  readonly trouble?: string;
  /** Tries a write that changes nothing, to learn whether the trouble is over. It never rejects. */
  probe?(): Promise<void>;
  close(): Promise<void>;
}

/** Somebody else changed a guarded row first. */
export class Conflict extends Error {
  override name = "Conflict";
}

/** Another worker has taken this work over, so this one drops it. */
export class Superseded extends Interruption {
  override name = "Superseded";
  override message = "Another worker has taken this over.";
}

export function refusalOf({ guard }: Statement): Error {
  return guard === "fence" ? new Superseded() : new Conflict();
}

export class StorageError extends Error {
  override name = "StorageError";
}

/** Whether the database could not do what was asked, as when its disk is full. */
export function isStorageError(error: unknown): boolean {
  return error instanceof StorageError || (error instanceof Error && error.name === "SqliteError");
}

/** Whether waiting may mend it. A workflow that keeps a SQLite file of its own can also get errors for its own mistakes. */
export function isStorageOutage(error: unknown): boolean {
  const { code } = Object(error);
  return error instanceof StorageError || /^SQLITE_(FULL|IOERR|BUSY|READONLY|CANTOPEN)/.test(String(code));
}

export class Damaged extends CountersignError {
  override name = "Damaged";

  constructor(what: string) {
    super("damaged", `${what} is damaged and cannot be read. Restore the database from a backup, or cancel the run.`);
  }
}

export function toJson(value: unknown): string | null {
  return value === undefined ? null : JSON.stringify(value);
}

export function fromJson<T>(text: string | null): T | undefined {
  return text === null ? undefined : (JSON.parse(text) as T);
}
