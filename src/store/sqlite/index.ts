import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { type Database, type OpenOptions, type Role, refusalOf, type SqlValue, type Statement } from "../database.js";
import { type Dialect, migrations } from "../migrations.js";
import { makePrivate } from "../private-files.js";
import { formatOf, hasForeignLog, inspect, setLogAside, takeLock } from "./files.js";
import { isBusy, scrubFile } from "./scrub.js";
import { refuseMoved, refuseReadOnly, type Trouble, troubleOf } from "./trouble.js";
import { upgrade } from "./upgrade.js";

export const IN_MEMORY = ":memory:";

const dialect: Dialect = {
  clustered: "WITHOUT ROWID",
  afterInsert: (table, statement) => `CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN ${statement}; END;`,
};

/** SQLite waits for another process's write lock by blocking the thread, so long waits are made of short ones. */
const LOCK_WAIT_MS = 20;
const LOCK_PAUSE_MS = 80;
const LOCK_TRIES = 1200;
/** Three seconds, after which Slack has given up on its ack. */
const LOCK_TRIES_BEFORE_TROUBLE = 30;
/** Half of SQLite's default. A commit writes a few hundred bytes to each of ten pages, and a draft's last page is part empty. */
const PAGE_BYTES = 2048;
/** The log starts afresh at this size. */
const LOG_BYTES = 4_096_000;
/** One long write or reader makes the log grow. It is cut back to this afterwards. */
const LOG_BYTES_KEPT = 8 * 2 ** 20;
/** A few small writes can still fit on a full disk, so the probe is a large one. */
const PROBE: Statement[] = [
  { sql: "INSERT INTO marks (name, at) VALUES ('probe ' || hex(zeroblob(131072)), 0)", params: [] },
  { sql: "DELETE FROM marks WHERE name > 'probe ' AND name < 'probe 1'", params: [] },
];

interface PendingCommit {
  statements: Statement[];
  resolve: () => void;
  reject: (error: unknown) => void;
}

export function openSqlite(path: string, role: Role, { create = role === "driver" }: OpenOptions = {}): Database {
  let lock: Sqlite.Database | undefined;
  let db: Sqlite.Database | undefined;
  try {
    if (!create && !existsSync(path)) {
      throw new CountersignError(
        "no-database",
        `There is no database at ${path}. Run this in the folder where Countersign was started, or set DATABASE_URL. The first start creates it.`,
      );
    }
    if (path !== IN_MEMORY) {
      if (create) {
        refuseReadOnly(path);
        for (const file of [path, ...[`${path}-wal`, `${path}-shm`].filter(existsSync)]) makePrivate(file);
      }
      const inUse = `Another Countersign process is already running on ${path}. Stop it, or give this one its own database.`;
      if (role === "driver") lock = takeLock(path, inUse);
      if (hasForeignLog(path)) {
        lock ??= takeLock(path, `${path} was replaced while Countersign was running. Stop it, and restore again.`);
        setLogAside(path);
      }
      const format = inspect(path, formatOf);
      if (format > 0) inspect(path, refuseMoved);
      if (format > 0 && format < migrations.length)
        lock ??= takeLock(path, `An older Countersign is running on ${path}. Restart it as this release first.`);
    }
    db = new Sqlite(path);
    // Only a new file takes this.
    db.pragma(`page_size = ${PAGE_BYTES}`);
    // A backup that is only looked at keeps the header by which `hasForeignLog` knows it.
    if (role === "driver" || formatOf(db) === 0) db.pragma("journal_mode = WAL");
    db.pragma("synchronous = FULL");
    db.pragma(`wal_autocheckpoint = ${LOG_BYTES / (db.pragma("page_size", { simple: true }) as number)}`);
    db.pragma(`journal_size_limit = ${LOG_BYTES_KEPT}`);
    db.pragma("temp_store = MEMORY");
    // Zeroes deleted rows, at no cost that can be measured. See `scrubFile` for what it misses.
    db.pragma("secure_delete = ON");
    const steps = migrations.map((migration) => migration(dialect));
    upgrade(db, steps);
    db.pragma(`busy_timeout = ${LOCK_WAIT_MS}`);
    if (role === "driver") return new SqliteDatabase(db, lock);
    lock?.close();
    return new SqliteDatabase(db, undefined);
  } catch (cause) {
    db?.close();
    lock?.close();
    if (cause instanceof CountersignError) throw cause;
    const message = troubleOf(cause, path)?.message ?? `The database at ${path} cannot be opened: ${messageOf(cause)}`;
    throw new CountersignError("database", message, { cause });
  }
}

class SqliteDatabase implements Database {
  readonly #db: Sqlite.Database;
  readonly #lock: Sqlite.Database | undefined;
  readonly #prepared = new Map<string, Sqlite.Statement<SqlValue[]>>();
  readonly #atomically: Sqlite.Transaction<(work: () => void) => void>;
  #pending: PendingCommit[] = [];
  #trouble: (Trouble & { error: unknown }) | undefined;

  constructor(db: Sqlite.Database, lock: Sqlite.Database | undefined) {
    this.#db = db;
    this.#lock = lock;
    this.#atomically = db.transaction((work: () => void) => work());
  }

  async query<Row>(sql: string, params: SqlValue[] = []): Promise<Row[]> {
    try {
      return this.#prepare(sql).all(...params) as Row[];
    } catch (error) {
      this.#notice(error);
      throw error;
    }
  }

  commit(statements: Statement[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#pending.push({ statements, resolve, reject }) === 1) setImmediate(() => this.#flush(LOCK_TRIES));
    });
  }

  get trouble(): string | undefined {
    return this.#trouble?.message;
  }

  async probe(): Promise<void> {
    const cleared = (): void => {
      if (!this.#trouble?.isDamage) this.#trouble = undefined;
    };
    await this.commit(PROBE).then(cleared, () => {});
  }

  async scrub(): Promise<void> {
    if (!this.#db.memory) await scrubFile(this.#db.name);
  }

  async close(): Promise<void> {
    if (this.#db.open) this.#db.pragma("busy_timeout = 5000");
    this.#flush(1);
    this.#db.close();
    this.#lock?.close();
  }

  /** Group commit: all that became ready in one turn of the event loop shares a transaction and an fsync. */
  #flush(tries: number): void {
    const group = this.#pending;
    if (group.length === 0) return;
    this.#pending = [];
    let written: PendingCommit[];
    try {
      // What is acknowledged into a damaged file would be lost with it.
      if (this.#trouble?.isDamage) throw this.#trouble.error;
      written = this.#writeGroup(group);
    } catch (error) {
      const waits = isBusy(error) && tries > 1;
      if (!waits || tries <= LOCK_TRIES - LOCK_TRIES_BEFORE_TROUBLE) this.#notice(error);
      if (waits) {
        this.#pending = group;
        setTimeout(() => this.#flush(tries - 1), LOCK_PAUSE_MS);
      } else for (const commit of group) commit.reject(error);
      return;
    }
    for (const { statements, resolve } of written) {
      resolve();
      for (const statement of statements) statement.onCommit?.();
    }
  }

  /** Returns those that are on disk. The others have been rejected. */
  #writeGroup(group: PendingCommit[]): PendingCommit[] {
    const isFatal = (error: unknown): boolean => isBusy(error) || troubleOf(error, this.#db.name) !== undefined;
    try {
      this.#atomically.immediate(() => {
        for (const { statements } of group) this.#write(statements);
      });
      return group;
    } catch (error) {
      if (isFatal(error) || group.length === 1) throw error;
    }
    // Savepoints cost time, so only a group with a failure in it gets them. With one each, a commit is undone alone.
    const written: PendingCommit[] = [];
    this.#atomically.immediate(() => {
      for (const commit of group) {
        try {
          this.#atomically(() => this.#write(commit.statements));
          written.push(commit);
        } catch (error) {
          if (isFatal(error) || !this.#db.inTransaction) throw error;
          commit.reject(error);
        }
      }
    });
    return written;
  }

  /** SQLite's own words say neither which file it is nor what to do, so the error is given ours. */
  #notice(error: unknown): void {
    const trouble = troubleOf(error, this.#db.name);
    if (!trouble) return;
    Object.assign(error as Error, { message: trouble.message });
    if (!this.#trouble?.isDamage) this.#trouble = { ...trouble, error };
  }

  #write(statements: Statement[]): void {
    for (const statement of statements) {
      const { changes } = this.#prepare(statement.sql).run(...statement.params);
      if (statement.guard && changes === 0) throw refusalOf(statement);
    }
  }

  #prepare(sql: string): Sqlite.Statement<SqlValue[]> {
    let statement = this.#prepared.get(sql);
    if (!statement) {
      statement = this.#db.prepare<SqlValue[]>(sql);
      this.#prepared.set(sql, statement);
    }
    return statement;
  }
}
