import type { Database } from "../../store/database.js";
import { findPost, type Post, savePost } from "../../store/posts.js";
import { restoredFrom } from "../../store/restored.js";
import type { Publication } from "../../workflow/context.js";
import { StepError } from "../../workflow/errors.js";
import type { SlackApi } from "../api.js";
import { isPublication, postName } from "../post-names.js";
import { CLOCK_SKEW } from "./poster.js";
import { nameOf } from "./tags.js";

export type Recall = (runId: string, key: string, publication: Publication, signal: AbortSignal) => Promise<void>;

/**
 * A run from a backup may have published after it. This finds those messages and records them, so that they are not
 * posted again. If the run published something else, such as a later version, a person has to decide.
 */
export function recallPublications(db: Database, api: SlackApi, botUserId: string): Recall {
  return async (runId, key, { channel, files = [] }, patience) => {
    const takenAt = await restoredFrom(db, runId);
    if (takenAt === undefined) return;
    const range = { channel, oldest: String(Math.floor((takenAt - CLOCK_SKEW) / 1000)), include_all_metadata: true };
    const record = (name: string, ts: string, thread: string | null, digest = "found"): Promise<void> =>
      db.commit([savePost({ runId, name, channel, thread, triedAt: takenAt, ts, digest, begins: null })]);

    const found = new Map<string, string>();
    for await (const { messages = [] } of api.pages("conversations.history", range, { patience })) {
      for (const message of messages) {
        const name = message.user === botUserId && nameOf(message, runId);
        if (name && isPublication(name)) found.set(name, message.ts ?? "");
      }
    }

    const ts = found.get(postName.publication(key, 0));
    if (ts) {
      for await (const { messages = [] } of api.pages("conversations.replies", { ...range, ts }, { patience })) {
        for (const message of messages.filter((each) => each.user === botUserId && each.ts !== ts)) {
          const shared = files.filter(({ name }) => message.files?.some((file) => file.name === name));
          for (const name of [nameOf(message, runId), ...shared.map((file) => postName.attachment(key, file.name))])
            if (name) await record(name, message.ts ?? "", ts);
        }
      }
      return record(postName.publication(key, 0), ts, null);
    }

    // The key that met a stray message is kept with it. Only a person issues another, and that one gets past.
    const isStray = (post: Post | undefined): boolean => !post || post.digest === key;
    let strays = 0;
    for (const [name, other] of found) {
      if (!isStray(await findPost(db, runId, name))) continue;
      await record(name, other, null, key);
      strays++;
    }
    if (strays === 0) return;
    const message = `this run published another text in #${channel} after the backup that it was restored from`;
    throw new StepError("published-before", message, { keySpent: true });
  };
}
