import type { RequestHead } from "../../review/request.js";
import { settleHold } from "../../runtime/hold.js";
import { type Post, postAt, postsOf } from "../../store/posts.js";
import { openRequests } from "../../store/requests.js";
import { overruledAt } from "../../store/restored.js";
import { runStore } from "../../store/run-store.js";
import { findRun } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { nameOf } from "../out/tags.js";
import { isReminder, postName, threadKind } from "../post-names.js";
import type { Thread } from "../views/modals.js";
import { positionOf } from "./incoming.js";

type Block = { type?: string; text?: { text?: string }; elements?: { value?: string }[] };

interface Known {
  takenAt: number;
  posts: Post[];
  open: RequestHead[];
}

/** Reads the cards and threads of a run that is held after a restore, once, for signs that it went on after the backup. */
export async function lookIntoHold(desk: Desk, runId: string, patience?: AbortSignal): Promise<void> {
  const { db, ledger } = desk.engine;
  const run = await findRun(db, runId);
  const hold = run?.stall?.hold;
  if (!run?.origin || !hold || hold.lookedUp) return;
  const [posts, open] = await Promise.all([postsOf(db, runId), openRequests(runStore(db, runId))]);
  const cards = posts.filter(({ name, ts }) => ts && threadKind(name)?.kind === "card");
  const signs: string[] = [];
  for (const card of cards) signs.push(...(await signsOn(desk, card, { ...hold, posts, open }, patience)));
  const isShown = ({ card }: RequestHead): boolean => cards.some(({ name }) => name === postName.card(card));
  if (signs.length === 0 && !(open.length > 0 && open.every(isShown)))
    signs.push("It had no open card that would show this.");
  await ledger.change(runId, (change) => settleHold(change, [...new Set(signs)]));
}

/**
 * Whether a card of a released run may show what the backup never knew: it is not one of the run's cards, or has not
 * been drawn again yet. Its buttons can name a request whose number now stands for other content.
 */
export async function predatesRestore({ engine: { db } }: Desk, runId: string, card: Thread): Promise<boolean> {
  if ((await overruledAt(db, runId)) === undefined) return false;
  return !(await postAt(db, card.channel, card.ts))?.digest;
}

async function signsOn({ api, bot }: Desk, card: Post, known: Known, patience?: AbortSignal): Promise<string[]> {
  const thread = { channel: card.channel, ts: card.ts ?? "", include_all_metadata: true };
  const request = known.open.find((each) => postName.card(each.card) === card.name);
  let change: string | undefined = "Its card is gone.";
  let unknown = 0;
  try {
    for await (const { messages = [] } of api.pages("conversations.replies", thread, { patience })) {
      for (const message of messages.filter(({ user }) => user === bot.userId)) {
        const name = nameOf(message, card.runId) ?? "";
        if (message.ts === card.ts) change = changeTo(message as object, request, known.takenAt);
        else if (!isReminder(name) && !known.posts.some((post) => post.name === name)) unknown++;
      }
    }
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return [`Its card cannot be read (${error.code}).`];
  }
  const posted = `Its thread has ${unknown === 1 ? "a post" : `${unknown} posts`} of ours that the backup does not know.`;
  return [...(change ? [change] : []), ...(unknown > 0 ? [posted] : [])];
}

/** The buttons decide, since Slack does not promise to date an update, and its clock is not ours. */
function changeTo(
  { blocks = [], edited }: { blocks?: Block[]; edited?: { ts?: string } },
  request: RequestHead | undefined,
  takenAt: number,
): string | undefined {
  const offersIt = !request || blocks.some(({ elements }) => elements?.some(({ value }) => value === request.id));
  if (offersIt && positionOf(edited?.ts ?? "0") < (takenAt + 1) * 1000) return undefined;
  const standing = blocks[blocks.findLastIndex(({ type }) => type === "divider") + 1]?.text?.text ?? "";
  const [, outcome] = /^:\w+: \*([^*]{1,40})\*/.exec(standing) ?? [];
  return outcome ? `Its card now says “${outcome}”.` : "Its card has changed.";
}
