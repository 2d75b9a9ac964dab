import { hasMail } from "../../store/mail.js";
import { postsOf } from "../../store/posts.js";
import { eachRun } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { threadKind } from "../post-names.js";
import type { Thread } from "../views/modals.js";
import { replyMail, SlackMessage } from "./incoming.js";

/** Half of Slack's allowance, which leaves the other half for clicks. */
const PAUSE_BETWEEN_THREADS = 2400;
const THREADS_WITHOUT_PAUSE = 10;
const PAUSE_AFTER_FAILURE = 30_000;

/** Puts a thread's replies that never reached us into the inbox. */
export async function readThread({ api, engine, bot }: Desk, thread: Thread, patience?: AbortSignal): Promise<void> {
  const missed = [];
  for await (const { messages = [] } of api.pages("conversations.replies", thread, { patience })) {
    for (const raw of messages) {
      const { data: message } = SlackMessage.safeParse(raw);
      if (!message || message.user === bot.userId || message.ts === thread.ts) continue;
      const mail = replyMail(thread, message);
      if (!(await hasMail(engine.db, "inbox", mail.id))) missed.push(engine.inbox.put(mail));
    }
  }
  if (missed.length > 0) await engine.db.commit(missed);
}

/** Reads the threads of unfinished runs, the most recently active first, for replies typed while we were away. */
export async function sweep(desk: Desk, signal: AbortSignal): Promise<void> {
  const { db, clock } = desk.engine;
  let read = 0;
  // Taken first, because runs that were under way do not keep that status for long.
  for (const status of ["running", "stalled", "waiting"] as const) {
    for await (const run of eachRun(db, { status, newestFirst: true })) {
      signal.throwIfAborted();
      for (const { name, channel, ts } of run.origin ? await postsOf(db, run.id) : []) {
        if (!ts || !threadKind(name)) continue;
        if (++read > THREADS_WITHOUT_PAUSE) await clock.sleep(PAUSE_BETWEEN_THREADS, signal);
        await readUntilAnswered(desk, { channel, ts }, signal);
      }
    }
  }
}

async function readUntilAnswered(desk: Desk, thread: Thread, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      return await readThread(desk, thread, signal);
    } catch (error) {
      if (isRefusal(error)) return;
      await desk.engine.clock.sleep(PAUSE_AFTER_FAILURE, signal);
    }
  }
}
