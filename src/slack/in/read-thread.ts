import { hasMail } from "../../store/mail.js";
import type { Desk } from "../desk.js";
import { cardDeleted } from "../errors.js";
import type { Thread } from "../views/modals.js";
import { cleaned } from "./cleaning.js";
import { replyMail, SlackMessage } from "./incoming.js";

/** Puts a thread's replies that never reached us into the inbox. Throws if the thread's card is gone. */
export async function readThread(desk: Desk, thread: Thread, patience?: AbortSignal): Promise<void> {
  const { api, engine, bot } = desk;
  const missed = [];
  let deleted = false;
  for await (const { messages = [] } of api.pages("conversations.replies", thread, { patience })) {
    for (const raw of messages) {
      if (raw.ts === thread.ts) deleted = (raw as { subtype?: string }).subtype === "tombstone";
      const { data: message } = SlackMessage.safeParse(raw);
      if (!message || message.user === bot.userId || message.ts === thread.ts) continue;
      const mail = replyMail(thread, message);
      if (!(await hasMail(engine.db, "inbox", mail.id))) missed.push(engine.inbox.put(await cleaned(desk, mail)));
    }
  }
  if (missed.length > 0) await engine.db.commit(missed);
  if (deleted) throw cardDeleted();
}
