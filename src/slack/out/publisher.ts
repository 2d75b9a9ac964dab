import type { Publisher } from "../../runtime/options.js";
import { StepError } from "../../workflow/errors.js";
import type { SlackFiles } from "../files.js";
import { postName } from "../post-names.js";
import { bodyPages } from "../views/content.js";
import { publicationPart } from "../views/thread.js";
import type { Poster } from "./poster.js";
import type { Recall } from "./published-before.js";

/** Publishes Markdown as one message. What does not fit goes on in its thread, and files follow there. */
export function slackPublisher(poster: Poster, uploads: SlackFiles, recall: Recall): Publisher {
  return {
    async publish(runId, key, { channel, body, files = [] }, signal) {
      const pages = await bodyPages(body);
      if (pages.length === 0)
        throw new StepError("empty-publication", "There is no text to publish.", { untouched: true });
      if (new Set(files.map(({ name }) => name)).size < files.length)
        throw new StepError("bad-publication", "Each file of a publication needs a name of its own.", {
          untouched: true,
        });
      await recall(runId, key, { channel, body, files }, signal);
      let thread: string | undefined;
      for (const index of pages.keys()) {
        const place = { runId, name: postName.publication(key, index), channel, thread };
        const { ts } = await poster.postOnce(place, () => publicationPart(pages, index, body), signal);
        thread ??= ts;
      }
      for (const file of files) {
        const place = { runId, name: postName.attachment(key, file.name), channel, thread: thread as string };
        await poster.shareOnce(
          place,
          (beforeSharing) => uploads.upload(channel, file, { thread, patience: signal, beforeSharing }),
          signal,
        );
      }
      return { channel, id: thread as string };
    },
  };
}
