import Database from "better-sqlite3";
import { makePrivate } from "../../store/private-files.js";
import type { Changes } from "./changes.js";

/** A map that is read from memory and written through to the state file. Values are replaced, never mutated. */
export interface Table<T> {
  get(key: string): T | undefined;
  /** In the order they were first set. */
  all(): T[];
  set(key: string, value: T): T;
  delete(key: string): void;
}

export interface Storage {
  table<T>(name: string): Table<T>;
  close(): void;
}

export function openStorage(file: string | undefined, changes: Changes): Storage {
  const db = file === undefined ? undefined : openDatabase(file);
  const select = db?.prepare<[string], { key: string; json: string }>(
    "SELECT key, json FROM entries WHERE name = ? ORDER BY rowid",
  );
  const upsert = db?.prepare("INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json");
  const remove = db?.prepare("DELETE FROM entries WHERE name = ? AND key = ?");

  function table<T>(name: string): Table<T> {
    const rows = new Map<string, T>(select?.all(name).map(({ key, json }) => [key, JSON.parse(json)]));
    return {
      get: (key) => rows.get(key),
      all: () => [...rows.values()],
      set(key, value) {
        upsert?.run(name, key, JSON.stringify(value));
        rows.set(key, value);
        changes.notify();
        return value;
      },
      delete(key) {
        remove?.run(name, key);
        rows.delete(key);
        changes.notify();
      },
    };
  }

  return { table, close: () => db?.close() };
}

function openDatabase(file: string): Database.Database {
  makePrivate(file);
  const db = new Database(file);
  // Survives a killed process without paying for an fsync on every message.
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  db.exec("CREATE TABLE IF NOT EXISTS entries (name TEXT, key TEXT, json TEXT NOT NULL, PRIMARY KEY (name, key))");
  return db;
}
