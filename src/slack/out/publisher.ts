import type { Publisher } from "../../runtime/options.js";
import { StepError } from "../../workflow/errors.js";
import { postName } from "../post-names.js";
import { bodyPages } from "../views/content.js";
import { publicationPart } from "../views/thread.js";
import type { Poster } from "./poster.js";

/** Publishes Markdown as one message. What does not fit goes on in its thread. */
export function slackPublisher(poster: Poster): Publisher {
  return {
    async publish(runId, key, { channel, body }, signal) {
      const pages = bodyPages(body);
      if (pages.length === 0)
        throw new StepError("empty-publication", "There is no text to publish.", { untouched: true });
      let thread: string | undefined;
      for (const index of pages.keys()) {
        const place = { runId, name: postName.publication(key, index), channel, thread };
        const { ts } = await poster.postOnce(place, () => publicationPart(pages, index, body), signal);
        thread ??= ts;
      }
      return { channel, id: thread as string };
    },
  };
}
