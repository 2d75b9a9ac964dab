import { isProgram } from "../../review/programs.js";
import { reviewChannel } from "../../runtime/reviews/requests.js";
import { loadCheckpoint } from "../../store/checkpoints.js";
import { hasEnded, type Run } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { isPublication, postName } from "../post-names.js";
import { type Message, safe, say } from "../views/blocks.js";
import { outputPages } from "../views/content.js";
import { stallBlocks } from "../views/remedies.js";
import { outcome, part } from "../views/thread.js";
import type { Picture } from "./mirror.js";
import { tellOutcomeInThread } from "./outcome.js";

/** The requester's direct messages, if they cannot see this channel. */
export async function wayRound({ people }: Desk, run: Run, channel: string): Promise<string | undefined> {
  if (isProgram(run.requester)) return undefined;
  if (channel === run.origin?.channel || channel.startsWith("D") || (await people.isIn(run.requester, channel)))
    return undefined;
  return people.directChannel(run.requester);
}

/** Tells whoever started the run, once, that it has stalled or how it ended. */
export async function tellRequester(desk: Desk, { run, store, requests, posts }: Picture): Promise<void> {
  const { poster, people, engine } = desk;
  const lastCard = posts.find(({ name }) => name === postName.card(requests.at(-1)?.card ?? 1));
  if (run.stall) {
    const inPrivate = run.origin.private && requests.length === 0;
    const channel = inPrivate
      ? undefined
      : await wayRound(desk, run, lastCard?.channel ?? reviewChannel(engine, run) ?? run.origin.channel);
    const stalled = (): Message => say(`“${safe(run.title)}” is stalled.`, ...stallBlocks(run));
    if (channel) await poster.postOnce({ runId: run.id, name: postName.stall(run.since), channel }, stalled);
    return;
  }
  // Expiries can come many at a time, so they are told with the other deadlines.
  if (!hasEnded(run.status) || run.status === "expired" || run.origin.resumedAs) return;

  const publishedIn = [
    ...new Set(posts.filter(({ name, ts }) => ts && isPublication(name)).map(({ channel }) => channel)),
  ];
  // Results that were published nowhere would otherwise go unseen.
  const unpublished = run.status === "completed" && publishedIn.length === 0;
  const pages = unpublished ? await outputPages((await loadCheckpoint(store, run.step)).checkpoint.outputs) : [];
  const message = outcome(run, requests.at(-1), publishedIn, pages);
  const isPublished = run.status === "completed" && !unpublished;
  if (isPublished && lastCard) {
    const { channel } = lastCard;
    // They may have left the channel where they started it.
    const canSee = async (): Promise<boolean> => channel.startsWith("D") || people.isIn(run.requester, channel);
    if (await tellOutcomeInThread(desk, lastCard, posts, { id: run.requester, canSee }, message)) return;
  }
  const place = { runId: run.id, channel: await people.directChannel(run.requester) };
  const { ts } = await poster.postOnce({ ...place, name: postName.outcome(0) }, () => message);
  for (let index = 1; index < pages.length; index++) {
    await poster.postOnce({ ...place, name: postName.outcome(index), thread: ts }, () => ({
      text: `Part ${index + 1}`,
      blocks: part(pages, index),
    }));
  }
}
