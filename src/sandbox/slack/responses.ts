import { z } from "zod";
import { check } from "./block-kit.js";
import { allowsPreviews, contentArguments, contentOf } from "./content.js";
import { ApiError } from "./errors.js";
import { FROM_APP } from "./identity.js";
import { edit, post, postNote, remove } from "./posting.js";
import type { Message } from "./types.js";
import type { Occasion, World } from "./world.js";

const Response = contentArguments.extend({
  response_type: z.enum(["ephemeral", "in_channel"]).default("ephemeral"),
  replace_original: z.boolean().default(true),
  delete_original: z.boolean().default(false),
});

export function issueResponseUrl(world: World, occasion: Occasion): string {
  return `${world.origin}/respond/${world.responseUrls.issue(occasion)}`;
}

/** Shows what an app sent to a `response_url` or in a command's ack. After a click, the default is to overwrite. */
export function respond(world: World, { user, channel, source }: Occasion, body: unknown): void {
  const response = check(Response, body);
  if (source && response.delete_original) {
    remove(world, current(world, source));
    return;
  }
  const content = { ...contentOf(response), channel };
  const { thread_ts } = response;
  if (source && response.replace_original) edit(world, current(world, source), content);
  else if (response.response_type === "ephemeral") postNote(world, { ...content, thread_ts, visibleTo: user });
  else post(world, { ...content, ...FROM_APP, thread_ts, previews: allowsPreviews(response) });
}

function current({ history }: World, { channel, ts, visibleTo }: Message): Message {
  const message = visibleTo ? history.notes(visibleTo).find((note) => note.ts === ts) : history.find(channel, ts);
  if (!message) throw new ApiError("message_not_found");
  return message;
}
