import type { TellNotice } from "../../runtime/work/notices.js";
import type { Database } from "../../store/database.js";
import type { StoredMail } from "../../store/mail.js";
import { postsOf } from "../../store/posts.js";
import { allRequests } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun } from "../../store/runs.js";
import { StepError } from "../../workflow/errors.js";
import type { Desk } from "../desk.js";
import { postName } from "../post-names.js";
import { context, safe } from "../views/blocks.js";
import { bodyPages } from "../views/content.js";
import type { Posted } from "./poster.js";
import { deliverRelay } from "./relay.js";

/** A release tries the lane again at once. */
const WHILE_HELD = 60 * 60_000;

/** What a workflow has to say: in the thread of the run's newest card, or else to its requester. */
export async function deliverTelling(
  desk: Desk,
  { id, runId = "" }: StoredMail,
  { text, to }: TellNotice,
): Promise<void> {
  const { db } = desk.engine;
  const run = await findRun(db, runId);
  if (!run) return;
  if (run.stall?.hold) throw new StepError("held", "The run is held.", { transient: true, retryAfterMs: WHILE_HELD });
  if (await desk.poster.find(runId, postName.closingWord(id))) return;
  const card = to === "thread" ? await newestShownCard(db, runId) : undefined;
  const where = card ? { channel: card.channel, thread: card.ts } : { channel: run.requester };
  const about = card ? [] : [context(`About “${safe(run.title)}”`)];
  for (const [index, page] of (await bodyPages(text)).entries()) {
    const message = { text: safe(text), blocks: [...about, ...page] };
    await deliverRelay(desk, { kind: "relay", place: { runId, name: postName.told(id, index), ...where }, message });
  }
}

/** The run may be ahead of its cards: its newest request may not be shown yet, or may have been closed unseen. */
async function newestShownCard(db: Database, runId: string): Promise<Posted | undefined> {
  const [requests, posts] = await Promise.all([allRequests(runStore(db, runId)), postsOf(db, runId)]);
  const shown = new Map(posts.filter((post): post is Posted => post.ts !== null).map((post) => [post.name, post]));
  return requests.flatMap(({ card }) => shown.get(postName.card(card)) ?? []).at(-1);
}
