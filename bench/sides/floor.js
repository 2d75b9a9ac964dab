import assert from "node:assert/strict";
import Sqlite from "better-sqlite3";
import { draftText } from "../work.js";

/** The least that SQLite allows: a cycle by hand in six durable commits, keeping every draft and answer once. */
export function open(path) {
  const db = new Sqlite(path);
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = FULL");
  db.exec(`
    CREATE TABLE runs (id INTEGER PRIMARY KEY, status TEXT, since INTEGER, input TEXT, version INTEGER);
    CREATE INDEX runs_by_status ON runs (status, since);
    CREATE TABLE drafts (run INTEGER, version INTEGER, text TEXT, PRIMARY KEY (run, version));
    CREATE TABLE answers (run INTEGER, version INTEGER, decision TEXT, feedback TEXT, PRIMARY KEY (run, version));`);
  const addRun = db.prepare("INSERT INTO runs VALUES (?, 'running', ?, ?, 0)");
  const setStatus = db.prepare("UPDATE runs SET status = ?, since = ?, version = ? WHERE id = ? AND status = ?");
  const addDraft = db.prepare("INSERT INTO drafts VALUES (?, ?, ?)");
  const addAnswer = db.prepare("INSERT INTO answers VALUES (?, ?, ?, ?)");
  const findDraft = db.prepare("SELECT text FROM drafts WHERE run = ? AND version = ?").pluck();
  const move = (id, version, from, to) => assert.equal(setStatus.run(to, Date.now(), version, id, from).changes, 1);

  let pending = [];
  const flush = db.transaction((group) => {
    for (const { write } of group) write();
  });
  const commit = (write) =>
    new Promise((resolve) => {
      if (pending.push({ write, resolve }) > 1) return;
      setImmediate(() => {
        const group = pending;
        pending = [];
        flush(group);
        for (const each of group) each.resolve();
      });
    });

  async function write(id, version, feedback) {
    const draft = draftText(id, feedback);
    await commit(() => {
      addDraft.run(id, version, draft);
      move(id, version, "running", "waiting");
    });
    return { id, version, draft };
  }

  return {
    async start(id) {
      await commit(() => addRun.run(id, Date.now(), `topic ${id}`));
      return write(id, 1);
    },
    async answer({ id, version }, { decision, feedback }) {
      await commit(() => {
        move(id, version, "waiting", "running");
        addAnswer.run(id, version, decision, feedback ?? null);
      });
      // A waiting run is rows only, so the next step has to read what was reviewed.
      const reviewed = findDraft.get(id, version);
      if (decision === "revise") return write(id, version + 1, feedback);
      await commit(() => move(id, version, "running", "completed"));
      return { published: reviewed };
    },
    close: () => db.close(),
  };
}
