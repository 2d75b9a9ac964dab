import Sqlite from "better-sqlite3";
import { draftText } from "./measure.js";

/** The least that SQLite allows: a cycle by hand in six durable commits, keeping every draft and answer. */
export function openFloor(path) {
  const db = new Sqlite(path);
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = FULL");
  db.exec(`
    CREATE TABLE runs (id INTEGER PRIMARY KEY, status TEXT, since INTEGER, input TEXT, output INTEGER);
    CREATE INDEX runs_by_status ON runs (status, since);
    CREATE TABLE drafts (run INTEGER, version INTEGER, text TEXT, PRIMARY KEY (run, version));
    CREATE TABLE answers (run INTEGER, version INTEGER, decision TEXT, feedback TEXT, PRIMARY KEY (run, version));`);
  const start = db.prepare("INSERT INTO runs VALUES (?, 'running', ?, ?, NULL)");
  const setStatus = db.prepare("UPDATE runs SET status = ?, since = ?, output = ? WHERE id = ?");
  const addDraft = db.prepare("INSERT INTO drafts VALUES (?, ?, ?)");
  const addAnswer = db.prepare("INSERT INTO answers VALUES (?, ?, ?, ?)");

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

  return {
    async cycle(id) {
      await commit(() => start.run(id, Date.now(), `topic ${id}`));
      for (const [version, decision] of [
        [1, "revise"],
        [2, "approve"],
      ]) {
        await commit(
          () => addDraft.run(id, version, draftText(id, version)) && setStatus.run("waiting", Date.now(), null, id),
        );
        await commit(
          () => addAnswer.run(id, version, decision, "shorter") && setStatus.run("running", Date.now(), null, id),
        );
      }
      await commit(() => setStatus.run("completed", Date.now(), 2, id));
    },
    close: () => db.close(),
  };
}
