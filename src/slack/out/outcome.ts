import type { TellNotice } from "../../runtime/work/notices.js";
import { mailInLane } from "../../store/mail.js";
import type { Post } from "../../store/posts.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { isClosingWord, postName } from "../post-names.js";
import type { Message } from "../views/blocks.js";
import { bodyPages } from "../views/content.js";
import { closingWord } from "../views/thread.js";

/** The mail that shows the run, and what waits right behind it. */
const NEXT_MAIL = 2;

/**
 * If an ended run is about to say something in its card's thread, the requester hears the outcome in that post, which
 * saves one. Returns whether they have.
 */
export async function tellOutcomeInThread(
  { engine, poster }: Desk,
  { runId, channel, ts }: Post,
  posts: Post[],
  requester: { id: string; canSee(): Promise<boolean> },
  outcome: Message,
): Promise<boolean> {
  for (const { name } of posts) {
    if (name === postName.outcome(0)) return false;
    if (isClosingWord(name) && (await poster.find(runId, name))) return true;
  }
  const mail = (await mailInLane(engine.db, "outbox", runId, NEXT_MAIL)).find(({ id }) => id !== runId);
  const notice = mail?.payload as TellNotice | undefined;
  if (!ts || !mail || notice?.kind !== "tell" || notice.to !== "thread") return false;
  const [page, ...more] = await bodyPages(notice.text);
  if (!page || more.length > 0 || posts.some(({ name }) => name === postName.told(mail.id, 0))) return false;
  try {
    if (!(await requester.canSee())) return false;
    const place = { runId, name: postName.closingWord(mail.id), channel, thread: ts };
    await poster.postOnce(place, () => closingWord(requester.id, outcome, page));
    return true;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return false;
  }
}
