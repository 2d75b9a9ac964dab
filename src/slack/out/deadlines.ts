import { awaitedWithStandIns } from "../../runtime/reviews/people.js";
import { DEADLINES_LANE, type DeadlineNotice } from "../../runtime/work/notices.js";
import type { Statement } from "../../store/database.js";
import { finishMail, firstInLane, mailInLane, type StoredMail } from "../../store/mail.js";
import { findPost, type Post } from "../../store/posts.js";
import { requestHead } from "../../store/requests.js";
import { findRun } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { postName } from "../post-names.js";
import { cardLink, type Message } from "../views/blocks.js";
import { expiryDigest, type Overdue, reminder, reminderDigest, unreachedDigest } from "../views/deadlines.js";
import { relay } from "./relay.js";

const NOTICES_AT_ONCE = 5000;
/** More than this in one channel is a flood, and becomes one message. */
const MOST_IN_THREADS = 2;

type Item = Overdue & { card?: Post; expired: boolean };

/**
 * Turns all waiting deadline notices into as few messages as will do, in one commit. The messages go to the head of
 * the same lane, so what falls due while Slack is down piles up behind them and becomes a digest too.
 */
export async function foldDeadlines(desk: Desk, first: StoredMail): Promise<void> {
  const { engine, people } = desk;
  const inLane = (await mailInLane(
    engine.db,
    "outbox",
    DEADLINES_LANE,
    NOTICES_AT_ONCE,
  )) as StoredMail<DeadlineNotice>[];
  const notices = inLane.filter(({ payload }) => payload.kind === "deadline");
  const items = await itemsIn(
    desk,
    notices.map(({ payload }) => payload),
  );
  const messages: Statement[] = [];
  const send = ({ run }: Item, channel: string, message: Message, thread?: string): void => {
    const place = { runId: run.id, name: postName.reminder(first.id, messages.length), channel, thread };
    messages.push(relay(desk, place, message, { lane: DEADLINES_LANE, position: messages.length }));
  };

  const waiting = items.filter(({ request }) => request.status === "open");
  for (const [channel, group] of grouped(
    waiting.flatMap((item): Pair[] => (item.card ? [[item.card.channel, item]] : [])),
  )) {
    if (group.length > MOST_IN_THREADS) send(group[0], channel, reminderDigest(group));
    else for (const item of group) send(item, channel, reminder(item), item.card?.ts ?? undefined);
  }
  // A mention does not reach someone who is not in the channel.
  const unreached: Pair[] = [];
  for (const item of waiting) {
    const concerned = item.escalatedTo ?? (item.request.askOf ? [] : (item.awaited ?? []));
    for (const person of await people.unreached(concerned, item.card?.channel ?? item.request.channel ?? "D"))
      unreached.push([person, item]);
  }
  for (const [person, group] of grouped(unreached)) send(group[0], person, unreachedDigest(group));
  for (const [requester, group] of grouped(
    items.filter(({ expired }) => expired).map((item): Pair => [item.run.requester, item]),
  )) {
    send(group[0], requester, expiryDigest(group));
  }
  await engine.db.commit([
    // Another replica may have folded these while this one was frozen.
    { ...finishMail("outbox", first), guard: "fence" },
    ...notices.map((notice) => finishMail("outbox", notice)),
    ...messages,
  ]);
}

/** One item for each request, however many of its deadlines fired. The longest wait is first, since a digest is cut short. */
async function itemsIn({ engine, bot }: Desk, notices: DeadlineNotice[]): Promise<Item[]> {
  const items = new Map<string, Item>();
  for (const notice of notices) {
    const request = await requestHead(engine.db, notice.request);
    const run = request && (await findRun(engine.db, request.runId));
    if (!run || !request || run.stall?.hold) continue;
    const { runId } = request;
    const post = await findPost(engine.db, runId, postName.card(request.card));
    // A post into the thread of a deleted card would land in the channel.
    const card = post?.ts && !(await firstInLane(engine.db, "outbox", runId))?.fault ? post : undefined;
    const awaited = request.status === "open" ? await awaitedWithStandIns(engine, request, run) : undefined;
    const escalatedTo = notice.event === "escalation" ? request.policy.escalateTo : items.get(request.id)?.escalatedTo;
    items.set(request.id, {
      run,
      request,
      awaited,
      escalatedTo,
      card,
      link: cardLink(bot.url, card),
      expired: notice.event === "expiry",
    });
  }
  return [...items.values()].sort((a, b) => a.request.waitingSince - b.request.waitingSince);
}

type Pair = [string, Item];

function grouped(pairs: Pair[]): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const [key, item] of pairs) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  return groups;
}
