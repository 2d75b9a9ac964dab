import { setImmediate as nextTurn } from "node:timers/promises";
import { isProgram } from "../../review/programs.js";
import { isSuperseded, type RequestHead, type StoredRequest } from "../../review/request.js";
import { awaitedWithStandIns } from "../../runtime/reviews/people.js";
import { reviewChannel } from "../../runtime/reviews/requests.js";
import { showRun } from "../../runtime/work/notices.js";
import { Damaged, type Statement } from "../../store/database.js";
import { forgetDigest, type Post, postsOf } from "../../store/posts.js";
import { allRequests, withContent } from "../../store/requests.js";
import { isAbandoned } from "../../store/restored.js";
import { type RunStore, runStore } from "../../store/run-store.js";
import { findRun, hasEnded, type Origin, type Run } from "../../store/runs.js";
import { isPreview } from "../../workflow/request.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { readThread } from "../in/read-thread.js";
import { postName, threadKind, threadLane } from "../post-names.js";
import { say } from "../views/blocks.js";
import { type CardState, card } from "../views/card.js";
import { contentPages } from "../views/content.js";
import { invitation, turnAnnouncement, versionAnnouncement, versionPart } from "../views/thread.js";
import type { Posted } from "./poster.js";
import { deliverRelay } from "./relay.js";
import { tellRequester, wayRound } from "./requester.js";

/** What the database says of a run that is shown in Slack. */
export interface Picture {
  run: Run & { origin: Origin };
  store: RunStore;
  requests: RequestHead[];
  posts: Post[];
}

/** Brings Slack in line with what the database now says of a run. Calling it again does no harm. */
export async function mirrorRun(desk: Desk, runId: string): Promise<void> {
  const { db, outbox, replicas } = desk.engine;
  const run = await findRun(db, runId);
  if (!run?.origin) return;
  // After a restore, its cards are the only record of what happened since the backup.
  if (run.stall?.hold || (run.status === "cancelled" && (await isAbandoned(db, runId)))) return;
  const store = runStore(db, runId);
  const [requests, posts] = await Promise.all([allRequests(store), postsOf(db, runId)]);
  const picture: Picture = { run: { ...run, origin: run.origin }, store, requests, posts };

  // One card's trouble must not keep the others, or the requester, in the dark.
  const failures: unknown[] = [];
  const attempt = (work: Promise<unknown>, matters: boolean): Promise<unknown> =>
    work.catch((error) => (matters || !isRefusal(error)) && failures.push(error));
  // Replies wait for as long as it is not known whether a version has begun, even one that has since been replaced.
  for (const { name, ts, begins } of posts)
    if (ts === null && begins !== null) await attempt(desk.poster.find(run.id, name), true);
  for (const number of new Set([1, ...requests.map((request) => request.card)])) {
    // Cards that need no update would all be drawn without a pause.
    if (number > 1) await nextTurn();
    const head = requests.findLast((request) => request.card === number);
    // Nobody needs to mend a card that has had its answer.
    const inUse = !head || head.status === "open" || isSuperseded(head);
    await attempt(mirrorCard(desk, picture, number, head), inUse && !hasEnded(run.status));
  }
  for (const post of posts) {
    if (post.ts && threadKind(post.name)?.kind === "moved")
      await attempt(
        desk.poster.update({ ...post, ts: post.ts }, say("This card has been replaced by a new one.")),
        false,
      );
  }
  if (!isProgram(run.requester)) await attempt(tellRequester(desk, picture), false);
  if (failures.length > 0) throw failures[0];
  // Had this replica been frozen meanwhile, another would have shown the newer state, and this one has just undone that.
  if (replicas.areMany && (await findRun(db, runId))?.version !== run.version)
    await db.commit([outbox.put(showRun(runId))]);
}

/** Has a card drawn and read again, which brings to light whatever has happened to it or its channel. */
export function doubt({ engine }: Desk, card: Post): Statement[] {
  return [forgetDigest(card), engine.outbox.put(showRun(card.runId))];
}

async function mirrorCard(desk: Desk, picture: Picture, number: number, head: RequestHead | undefined): Promise<void> {
  const { poster, engine, label } = desk;
  const { run, store, requests } = picture;
  const name = postName.card(number);
  let root = await poster.find(run.id, name);
  if (!root && (head ? head.status === "withdrawn" || head.status === "expired" : !run.stall && !run.activity)) return;

  // A run that is stalled by damage still has to say so.
  const readable = (error: unknown): undefined | Promise<never> =>
    error instanceof Damaged && run.status !== "waiting" ? undefined : Promise.reject(error);
  const request = head && (await withContent(store, head).catch(readable));
  const open = request?.status === "open" ? request : undefined;
  const pages = request ? await contentPages(request.view) : [];
  const awaited = open && (await awaitedWithStandIns(engine, open, run));
  const state: Omit<CardState, "begun"> = { run, request, pages, awaited, reportsRun: head === requests.at(-1), label };

  if (!root) {
    const begins = pages.length <= 1 ? open?.ordinal : undefined;
    const place = { runId: run.id, name, channel: await channelFor(desk, run, request), begins };
    root = await poster.postOnce(place, () => card({ ...state, begun: begins !== undefined }));
  } else if (open && root.digest === "") {
    await readThread(desk, { channel: root.channel, ts: root.ts });
  }
  if (open && root.begins !== open.ordinal && !(await poster.find(run.id, postName.announcement(open.ordinal)))) {
    root = await poster.update(root, card({ ...state, begun: false }));
    await announce(desk, picture, root, open, state);
  }
  // Replies can overtake Slack's answer to the post that they reply to.
  engine.inbox.kick(threadLane(root));
  await poster.update(root, card({ ...state, begun: true }));

  if (!open) return;
  const { turn } = open;
  if (turn) {
    const place = {
      runId: run.id,
      name: postName.turn(open.ordinal, turn.number),
      channel: root.channel,
      thread: root.ts,
    };
    await poster.postOnce(place, () => turnAnnouncement(run, open, turn, awaited));
  }
  const { channel } = root;
  for (const person of open.askOf ? [] : await desk.people.unreached(awaited ?? [], channel)) {
    const place = { runId: run.id, name: postName.invitation(number, person), channel: person };
    await deliverRelay(desk, { kind: "relay", place, message: invitation(run, channel) });
  }
}

async function channelFor(desk: Desk, run: Picture["run"], request: StoredRequest | undefined): Promise<string> {
  if (request ? isPreview(request.terms) : run.origin.private) return desk.people.directChannel(run.requester);
  const channel = reviewChannel(desk.engine, run) ?? run.origin.channel;
  return (request?.askOf && (await wayRound(desk, run, channel))) || channel;
}

/** Posts what the card has no room for, and then the post with which the version begins. */
async function announce(
  { poster }: Desk,
  picture: Picture,
  root: Posted,
  request: StoredRequest,
  { pages, awaited }: Pick<CardState, "pages" | "awaited">,
): Promise<void> {
  const { run, store, requests, posts } = picture;
  const thread = { runId: run.id, channel: root.channel, thread: root.ts };
  for (const index of pages.length > 1 ? pages.keys() : []) {
    await poster.postOnce({ ...thread, name: postName.part(request.ordinal, index) }, () =>
      versionPart(request, pages, index),
    );
  }

  // A version that was answered before it could be shown is skipped, so changes count from the last one people saw.
  const seen = new Set([root, ...posts].map(({ begins }) => begins));
  const earlier = requests.filter(({ card: number, ordinal }) => number === request.card && ordinal < request.ordinal);
  const since = Math.max(
    0,
    earlier.findLastIndex(({ ordinal }) => seen.has(ordinal)),
  );
  const previous = earlier[since] && (await withContent(store, earlier[since]));
  const answers = earlier.slice(since).flatMap(({ answer }) => answer ?? []);
  const place = { ...thread, name: postName.announcement(request.ordinal), begins: request.ordinal };
  const announcement = await versionAnnouncement(run, request, awaited, previous, answers);
  await poster.postOnce(place, () => announcement);
}
