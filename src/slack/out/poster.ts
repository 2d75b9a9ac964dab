import type { Clock } from "../../runtime/clock.js";
import { CARD_DELETED } from "../../runtime/reports/stalled.js";
import { showRun } from "../../runtime/work/notices.js";
import { Conflict, type Database, type Statement, Superseded } from "../../store/database.js";
import type { Mail } from "../../store/mail.js";
import {
  abandonPost,
  findPost,
  type Post,
  saveFirstPost,
  savePost,
  saveUpdate,
  spoilUpdates,
} from "../../store/posts.js";
import { StepError } from "../../workflow/errors.js";
import { sha256 } from "../../workflow/json.js";
import type { SlackApi } from "../api.js";
import { hasCause } from "../errors.js";
import { isAttachment, isPublished } from "../post-names.js";
import type { Message } from "../views/blocks.js";
import { retraction } from "./retract.js";
import { nameOf, tagFor } from "./tags.js";

/** How long Slack is given to show a post whose answer we never got. */
const SETTLING_TIME = 2000;
/** Slack shares a file some time after it has agreed to. */
const SHARING_TIME = 10_000;
/** A second card does little harm, and a second publication does, so a slow one is given twice a call's timeout. */
const SLOWEST_PUBLICATION = 30_000;
export const CLOCK_SKEW = 10 * 60_000;
/** Our clock may be far ahead of Slack's, so this many of a channel's newest messages are read whatever their age. */
const ALWAYS_SEARCHED = 900;

export interface Place {
  runId: string;
  name: string;
  channel: string;
  thread?: string;
  begins?: number;
}

export type Posted = Post & { ts: string };

/** Neither previews nor names turned into mentions. */
export const INERT = { unfurl_links: false, unfurl_media: false, parse: "none" } as const;

/**
 * Posts each named message once. Slack has no idempotency key, so the intent is stored first, the message is tagged,
 * and after an unknown outcome the channel is searched for the tag before anything is posted again.
 * A replica that wakes from a freeze may post or update too late. It finds that out as it records it, and undoes it.
 */
export class Poster {
  readonly #db: Database;
  readonly #api: SlackApi;
  readonly #clock: Clock;
  readonly #botUserId: string;
  readonly #send: (mail: Mail) => Statement;

  constructor(db: Database, api: SlackApi, clock: Clock, botUserId: string, send: (mail: Mail) => Statement) {
    this.#send = send;
    this.#db = db;
    this.#api = api;
    this.#clock = clock;
    this.#botUserId = botUserId;
  }

  /** The message of this name, if Slack has it. */
  async find(runId: string, name: string, patience?: AbortSignal): Promise<Posted | undefined> {
    const post = await findPost(this.#db, runId, name);
    if (!post || post.ts !== null) return post as Posted | undefined;
    let [ts] = await this.#search(post, patience);
    if (!ts && isPublished(name) && (await this.#letSettle(post, SLOWEST_PUBLICATION, patience)))
      [ts] = await this.#search(post, patience);
    // What happened to the message while we did not know of it is not known either.
    if (ts) return this.#confirm({ ...post, ts, digest: "" });
    await this.#db.commit([abandonPost(post)]);
    return undefined;
  }

  async postOnce(place: Place, render: () => Message, patience?: AbortSignal): Promise<Posted> {
    const found = await this.find(place.runId, place.name, patience);
    if (found) return found;
    const message = render();
    const { runId, name, channel, thread, begins } = place;
    const post: Post = {
      runId,
      name,
      channel,
      thread: thread ?? null,
      begins: begins ?? null,
      triedAt: 0,
      ts: null,
      digest: digestOf(message),
    };
    const beforeSending = (): Promise<void> => {
      post.triedAt = this.#clock.now();
      return this.#db.commit([{ ...saveFirstPost(post), guard: "fence" }]);
    };
    const metadata = tagFor(post);
    const { ts = "" } = await this.#api
      .call(
        "chat.postMessage",
        { channel, thread_ts: thread, ...message, ...INERT, metadata },
        { patience, beforeSending },
      )
      .catch(async (error) => {
        if (post.triedAt === 0 || !(error instanceof StepError)) throw error;
        await (error.untouched ? this.#db.commit([abandonPost(post)]) : this.#retractIfOvertaken(post, patience));
        throw error;
      });
    return this.#confirm({ ...post, ts });
  }

  /** A file's message cannot be tagged, so it is known by the file's id, which `share` must pass on before it shares. */
  async shareOnce(
    { runId, name, channel, thread }: Place,
    share: (beforeSharing: (file: string) => Promise<void>) => Promise<void>,
    patience?: AbortSignal,
  ): Promise<void> {
    if (await this.find(runId, name, patience)) return;
    const post: Post = { runId, name, channel, thread: thread ?? null, begins: null, triedAt: 0, ts: null, digest: "" };
    await share((file) =>
      this.#db.commit([savePost(Object.assign(post, { triedAt: this.#clock.now(), digest: file }))]),
    );
    // Slack does not say which message it makes, so the file's id stands in for that.
    await this.#db.commit([savePost({ ...post, ts: post.digest })]);
  }

  /** Makes the message show this, unless it already does. */
  async update(post: Posted, message: Message): Promise<Posted> {
    const digest = digestOf(message);
    if (digest === post.digest) return post;
    // If the answer is lost, what the message shows is unknown, and the next update must not be skipped.
    const trying = { ...post, triedAt: Math.max(Math.floor(this.#clock.now()), post.triedAt + 1), digest: "" };
    let wasSent = false;
    const beforeSending = async (): Promise<void> => {
      await this.#db.commit([saveUpdate(post, trying)]);
      wasSent = true;
    };
    await this.#api
      .call("chat.update", { channel: post.channel, ts: post.ts, ...message, parse: "none" }, { beforeSending })
      .catch(async (error) => {
        if (wasSent && !error.untouched) await this.#confirmUpdate(trying);
        throw error;
      });
    return this.#confirmUpdate({ ...trying, digest });
  }

  /** Of two messages with one name, the first to be recorded stays. */
  async #confirm(post: Posted): Promise<Posted> {
    try {
      await this.#db.commit([saveFirstPost(post)]);
      return post;
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      const first = (await findPost(this.#db, post.runId, post.name)) as Posted | undefined;
      if (first?.ts !== post.ts) await this.#db.commit([this.#send(retraction(post))]);
      return first ?? post;
    }
  }

  /** After a long freeze a call has timed out, though Slack may have taken it. If another has posted, nobody else will look. */
  async #retractIfOvertaken(post: Post, patience?: AbortSignal): Promise<void> {
    if ((await findPost(this.#db, post.runId, post.name))?.triedAt === post.triedAt) return;
    for (const ts of await this.#search(post, patience, { all: true }))
      await this.#confirm({ ...post, ts, digest: "" });
  }

  /** If another update has overlapped ours, either may have reached Slack last, so the run is shown afresh. */
  async #confirmUpdate(post: Posted): Promise<Posted> {
    try {
      await this.#db.commit([saveUpdate(post, post)]);
      return post;
    } catch (error) {
      if (error instanceof Superseded) await this.#db.commit([spoilUpdates(post), this.#send(showRun(post.runId))]);
      throw error;
    }
  }

  async #search(post: Post, patience?: AbortSignal, { all = false } = {}): Promise<string[]> {
    await this.#letSettle(post, isAttachment(post.name) ? SHARING_TIME : SETTLING_TIME, patience);
    const range = { channel: post.channel, include_all_metadata: true };
    const found: string[] = [];
    let read = 0;
    const pages = post.thread
      ? this.#api.pages("conversations.replies", { ...range, ts: post.thread }, { patience })
      : this.#api.pages("conversations.history", range, { patience });
    try {
      for await (const { messages = [] } of pages) {
        const ours = messages.filter(
          ({ user, metadata, files }) =>
            user === this.#botUserId &&
            (nameOf({ metadata }, post.runId) === post.name || files?.some(({ id }) => id === post.digest)),
        );
        found.push(...ours.flatMap(({ ts }) => ts ?? []));
        if (found.length > 0 && !all) break;
        read += messages.length;
        const isOlder = Number(messages.at(-1)?.ts) * 1000 < post.triedAt - CLOCK_SKEW;
        if (!post.thread && isOlder && read >= ALWAYS_SEARCHED) break;
      }
    } catch (error) {
      if (!hasCause(error, CARD_DELETED)) throw error;
    }
    return found;
  }

  /** Waits until `ms` after the post was tried. Returns whether it had to wait. */
  async #letSettle({ triedAt }: Post, ms: number, patience?: AbortSignal): Promise<boolean> {
    const left = Math.min(triedAt + ms - this.#clock.now(), ms);
    if (left > 0) await this.#clock.sleep(left, patience);
    return left > 0;
  }
}

function digestOf(message: Message): string {
  return sha256(JSON.stringify(message)).slice(0, 32);
}
