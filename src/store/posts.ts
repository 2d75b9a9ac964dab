import { setImmediate as nextTurn } from "node:timers/promises";
import type { Database, SqlValue, Statement } from "./database.js";
import { ROWS_PER_TURN } from "./run-lists.js";

/** A message that a run has put, or has tried to put, into a channel. */
export interface Post {
  runId: string;
  /** Unique within the run. */
  name: string;
  channel: string;
  thread: string | null;
  /** When it was last posted or updated, or that was tried. */
  triedAt: number;
  /** The message's id. While it is null, the channel may or may not have the message. */
  ts: string | null;
  /** Of what the message shows now. */
  digest: string;
  /** The request whose version begins with this message. */
  begins: number | null;
}

export function savePost({ runId, name, channel, thread, triedAt, ts, digest, begins }: Post): Statement {
  return {
    sql: `INSERT INTO posts (run_id, name, channel, thread, tried_at, ts, digest, begins) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
          ON CONFLICT (run_id, name) DO UPDATE SET channel = excluded.channel, thread = excluded.thread,
            tried_at = excluded.tried_at, ts = excluded.ts, digest = excluded.digest, begins = excluded.begins`,
    params: [runId, name, channel, thread, triedAt, ts, digest, begins],
  };
}

/** Conflicts if a message of this name is known by now. */
export function saveFirstPost(post: Post): Statement {
  const { sql, params } = savePost(post);
  return { sql: `${sql} WHERE posts.ts IS NULL`, params, guard: true };
}

/** Takes back an intent to post, unless it has been renewed or carried out. */
export function abandonPost({ runId, name, triedAt }: Post): Statement {
  return {
    sql: "DELETE FROM posts WHERE run_id = ? AND name = ? AND tried_at = ? AND ts IS NULL",
    params: [runId, name, triedAt],
  };
}

/** Records what a message shows. It fails if anyone has tried to update the message since `before`. */
export function saveUpdate(before: Post, { triedAt, digest }: Post): Statement {
  return {
    sql: "UPDATE posts SET tried_at = ?, digest = ? WHERE run_id = ? AND name = ? AND tried_at = ?",
    params: [triedAt, digest, before.runId, before.name, before.triedAt],
    guard: "fence",
  };
}

/** What the message shows is not known any more, so the next update will not be skipped. */
export function forgetDigest({ runId, name }: Post): Statement {
  return { sql: "UPDATE posts SET digest = '' WHERE run_id = ? AND name = ?", params: [runId, name] };
}

/** The same, and an update that is under way can no longer record that it is what the message shows. */
export function spoilUpdates({ runId, name }: Post): Statement {
  return {
    sql: "UPDATE posts SET digest = '', tried_at = tried_at + 1 WHERE run_id = ? AND name = ?",
    params: [runId, name],
  };
}

export function deletePost({ runId, name }: Post): Statement {
  return { sql: "DELETE FROM posts WHERE run_id = ? AND name = ?", params: [runId, name] };
}

export function postsOf(db: Database, runId: string): Promise<Post[]> {
  return selectPosts(db, "run_id = ? ORDER BY name", [runId]);
}

export async function findPost(db: Database, runId: string, name: string): Promise<Post | undefined> {
  return (await selectPosts(db, "run_id = ? AND name = ?", [runId, name]))[0];
}

export async function postAt(db: Database, channel: string, ts: string): Promise<Post | undefined> {
  return (await selectPosts(db, "channel = ? AND ts = ?", [channel, ts]))[0];
}

/** The top-level messages that unfinished runs have in a channel. */
export function livePostsIn(db: Database, channel: string): Promise<Post[]> {
  const unfinished = "(SELECT status FROM runs WHERE id = run_id) IN ('running', 'waiting', 'stalled')";
  return searchChannel(db, channel, `thread IS NULL AND ${unfinished}`);
}

/** Those whose last update failed. */
export function undrawnPostsIn(db: Database, channel: string): Promise<Post[]> {
  return searchChannel(db, channel, "digest = ''");
}

/** Whether a message that people can answer may be in the channel without our knowing its id. */
export async function hasUnconfirmedPost(db: Database, channel: string): Promise<boolean> {
  const sql =
    "SELECT 1 FROM posts WHERE channel = ? AND ts IS NULL AND (name LIKE 'card %' OR name LIKE 'question %') LIMIT 1";
  return (await db.query(sql, [channel])).length > 0;
}

/** Goes through every message that was ever posted in the channel, a stretch at a time. */
async function searchChannel(db: Database, channel: string, condition: string): Promise<Post[]> {
  const later = "channel = ? AND ts > ?";
  const edge = `SELECT MAX(ts) AS ts FROM (SELECT ts FROM posts WHERE ${later} ORDER BY ts LIMIT ${ROWS_PER_TURN}) AS stretch`;
  const found: Post[] = [];
  for (let after = ""; ; await nextTurn()) {
    const [last] = await db.query<Pick<Post, "ts">>(edge, [channel, after]);
    if (!last?.ts) return found;
    found.push(...(await selectPosts(db, `${later} AND ts <= ? AND ${condition}`, [channel, after, last.ts])));
    after = last.ts;
  }
}

function selectPosts(db: Database, where: string, params: SqlValue[]): Promise<Post[]> {
  return db.query(
    `SELECT run_id AS "runId", name, channel, thread, tried_at AS "triedAt", ts, digest, begins FROM posts WHERE ${where}`,
    params,
  );
}
