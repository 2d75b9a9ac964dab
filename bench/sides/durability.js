import assert from "node:assert/strict";

const FULL = 2;

/**
 * `synchronous` belongs to a connection, so it cannot be read from outside. This notes each connection that a driver
 * prepares a statement on, and returns a check of them all.
 */
export function watchDurability(Driver) {
  const connections = new Set();
  const { prepare } = Driver.prototype;
  Driver.prototype.prepare = function (...args) {
    connections.add(this);
    return prepare.apply(this, args);
  };
  return () => {
    const pragma = (db, name) => db.prepare(`PRAGMA ${name}`).get()[name];
    const logged = [...connections].filter((db) => db.open && pragma(db, "journal_mode") === "wal");
    assert.ok(logged.length > 0, "No connection with a write-ahead log was seen.");
    for (const db of logged) assert.equal(pragma(db, "synchronous"), FULL, "A connection does not sync each commit.");
  };
}
