import type { RequestHead, StoredRequest } from "../../review/request.js";
import { loadCheckpoint } from "../../store/checkpoints.js";
import { type Post, postsOf } from "../../store/posts.js";
import { allRequests, withContent } from "../../store/requests.js";
import { type RunStore, runStore } from "../../store/run-store.js";
import { findRun, hasEnded, type Origin, type Run } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { isPublication, postName, threadLane } from "../post-names.js";
import { safe, say } from "../views/blocks.js";
import { type CardState, card, stallBlocks } from "../views/card.js";
import { contentPages, outputPages } from "../views/content.js";
import { outcome, part, versionAnnouncement, versionPart } from "../views/thread.js";
import type { Posted } from "./poster.js";

interface Picture {
  run: Run & { origin: Origin };
  store: RunStore;
  requests: RequestHead[];
  posts: Post[];
  publishedIn: string[];
}

/** Brings Slack in line with what the database now says of a run. Calling it again does no harm. */
export async function mirrorRun(desk: Desk, runId: string): Promise<void> {
  const { db } = desk.engine;
  const run = await findRun(db, runId);
  if (!run?.origin) return;
  const store = runStore(db, runId);
  const [requests, posts] = await Promise.all([allRequests(store), postsOf(db, runId)]);
  const publishedIn = [
    ...new Set(posts.filter(({ name, ts }) => ts && isPublication(name)).map(({ channel }) => channel)),
  ];
  const picture: Picture = { run: { ...run, origin: run.origin }, store, requests, posts, publishedIn };

  // One card's trouble must not keep the others, or the requester, in the dark.
  const failures: unknown[] = [];
  for (const number of new Set([1, ...requests.map((request) => request.card)])) {
    await mirrorCard(desk, picture, number).catch((error) => failures.push(error));
  }
  await tellRequester(desk, picture).catch((error) => failures.push(error));
  // Nobody needs to mend the card of a run that is over.
  const failure = failures.find((error) => !(hasEnded(run.status) && isRefusal(error)));
  if (failure) throw failure;
}

export function reviewChannel({ settings }: Desk, { workflow, origin }: Run): string | undefined {
  return settings.workflows[workflow]?.review?.channel ?? origin?.channel;
}

/** The requester's direct messages, if they cannot see this channel. */
export async function wayRound({ people }: Desk, run: Run, channel: string): Promise<string | undefined> {
  if (channel === run.origin?.channel || channel.startsWith("D") || (await people.isIn(run.requester, channel)))
    return undefined;
  return people.directChannel(run.requester);
}

async function mirrorCard(desk: Desk, picture: Picture, number: number): Promise<void> {
  const { poster, engine, label } = desk;
  const { run, store, requests, publishedIn } = picture;
  const head = requests.findLast((request) => request.card === number);
  const name = postName.card(number);
  let root = await poster.find(run.id, name);
  if (!root && (head ? head.status === "withdrawn" : !run.stall)) return;

  const request =
    head &&
    (await withContent(store, head).catch((error) =>
      run.stall || hasEnded(run.status) ? undefined : Promise.reject(error),
    ));
  const pages = request ? contentPages(request.view) : [];
  const reportsRun = head === requests.at(-1);
  const state: Omit<CardState, "begun"> = { run, request, pages, reportsRun, publishedIn, label };

  if (!root) {
    const whole = request?.status === "open" && pages.length <= 1;
    const place = {
      runId: run.id,
      name,
      channel: await channelFor(desk, run, request),
      begins: whole ? request.ordinal : undefined,
    };
    root = await poster.postOnce(place, () => card({ ...state, begun: whole }));
  }
  if (
    request?.status === "open" &&
    root.begins !== request.ordinal &&
    !(await poster.find(run.id, postName.announcement(request.ordinal)))
  ) {
    root = await poster.update(root, card({ ...state, begun: false }));
    await announce(desk, picture, root, request, state.pages);
  }
  // Replies can overtake Slack's answer to the post that they reply to.
  engine.inbox.kick(threadLane(root));
  await poster.update(root, card({ ...state, begun: true }));
}

async function channelFor(desk: Desk, run: Picture["run"], request: StoredRequest | undefined): Promise<string> {
  const channel = reviewChannel(desk, run) ?? run.origin.channel;
  const forRequester = request?.terms.kind === "question" && request.terms.askOf === "requester";
  return (forRequester && (await wayRound(desk, run, channel))) || channel;
}

/** Posts what the card has no room for, and then the post with which the version begins. */
async function announce(
  { poster }: Desk,
  picture: Picture,
  root: Posted,
  request: StoredRequest,
  pages: CardState["pages"],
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
  await poster.postOnce(place, () => versionAnnouncement(run, request, previous, answers));
}

async function tellRequester(desk: Desk, { run, store, requests, publishedIn }: Picture): Promise<void> {
  if (!run.stall && !hasEnded(run.status)) return;
  const unpublished = run.status === "completed" && publishedIn.length === 0;
  const outputs = unpublished ? (await loadCheckpoint(store, run.step)).checkpoint.outputs : [];
  // Results that went nowhere else, and the end of a run that never had a card, would otherwise go unseen.
  const unseen = outputs.length > 0 || (unpublished && requests.length === 0);
  const channel = unseen
    ? await desk.people.directChannel(run.requester)
    : await wayRound(desk, run, reviewChannel(desk, run) ?? run.origin.channel);
  if (!channel) return;

  const place = { runId: run.id, channel };
  if (run.stall) {
    await desk.poster.postOnce({ ...place, name: postName.stall(run.since) }, () =>
      say(`“${safe(run.title)}” is held up.`, ...stallBlocks(run)),
    );
    return;
  }
  const pages = outputPages(outputs);
  const { ts } = await desk.poster.postOnce({ ...place, name: postName.outcome(0) }, () =>
    outcome(run, requests.at(-1)?.answer, publishedIn, pages),
  );
  for (let index = 1; index < pages.length; index++) {
    await desk.poster.postOnce({ ...place, name: postName.outcome(index), thread: ts }, () => ({
      text: `Part ${index + 1}`,
      blocks: part(pages, index),
    }));
  }
}
