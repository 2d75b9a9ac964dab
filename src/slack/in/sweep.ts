import { firstInLane } from "../../store/mail.js";
import { findPost, type Post, postsOf } from "../../store/posts.js";
import { eachRun } from "../../store/run-lists.js";
import { StepError } from "../../workflow/errors.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { doubt } from "../out/mirror.js";
import { postName, threadKind, threadLane } from "../post-names.js";
import { lookIntoHold } from "./held.js";
import { readThread } from "./read-thread.js";

/** Half of Slack's allowance, which leaves the other half for clicks. */
const PAUSE_BETWEEN_THREADS = 2400;
const THREADS_WITHOUT_PAUSE = 10;
const PAUSE_AFTER_FAILURE = 30_000;

/** Reads the threads of unfinished runs, the most recently active first, for replies typed while we were away. */
export async function sweep(desk: Desk, signal: AbortSignal): Promise<void> {
  const { db, clock } = desk.engine;
  let read = 0;
  // Taken first, because runs that were under way do not keep that status for long.
  for (const status of ["running", "stalled", "waiting"] as const) {
    for await (const run of eachRun(db, { status, shown: true, newestFirst: true })) {
      signal.throwIfAborted();
      if (run.stall?.hold) {
        if (run.stall.hold.lookedUp) continue;
        if (++read > THREADS_WITHOUT_PAUSE) await clock.sleep(PAUSE_BETWEEN_THREADS, signal);
        // If this releases it, it is met again among the waiting.
        await untilAnswered(desk, () => lookIntoHold(desk, run.id, signal), signal);
        continue;
      }
      for (const post of await postsOf(db, run.id)) {
        if (!post.ts || !threadKind(post.name)) continue;
        if (++read > THREADS_WITHOUT_PAUSE) await clock.sleep(PAUSE_BETWEEN_THREADS, signal);
        await untilAnswered(desk, () => readOrDoubt(desk, post, signal), signal);
      }
    }
  }
}

/** Before a request expires: an answer that was typed in time counts, even if we were down. */
export async function catchUp(desk: Desk, runId: string, card: number): Promise<void> {
  const { db } = desk.engine;
  const post = await findPost(db, runId, postName.card(card));
  if (!post?.ts) return;
  const thread = { channel: post.channel, ts: post.ts };
  await readThread(desk, thread).catch((error) => {
    if (!isRefusal(error)) throw error;
  });
  if (await firstInLane(db, "inbox", threadLane(thread))) {
    throw new StepError("unhandled-replies", "Answers are still being handled.", {
      transient: true,
      retryAfterMs: 1000,
    });
  }
}

async function readOrDoubt(desk: Desk, post: Post, signal: AbortSignal): Promise<void> {
  try {
    await readThread(desk, { channel: post.channel, ts: post.ts ?? "" }, signal);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await desk.engine.db.commit(doubt(desk, post));
  }
}

async function untilAnswered({ engine }: Desk, ask: () => Promise<void>, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      return await ask();
    } catch {
      await engine.clock.sleep(PAUSE_AFTER_FAILURE, signal);
    }
  }
}
