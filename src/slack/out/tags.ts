import type { Post } from "../../store/posts.js";

const TAG = "countersign_post";

export type Tagged = { metadata?: { event_payload?: unknown } };

/** The metadata by which a message is known again. */
export function tagFor({ runId, name }: Pick<Post, "runId" | "name">): {
  event_type: string;
  event_payload: { key: string };
} {
  return { event_type: TAG, event_payload: { key: `${runId}/${name}` } };
}

export function tagOf({ metadata }: Tagged): Pick<Post, "runId" | "name"> | undefined {
  const { key } = Object(metadata?.event_payload);
  const [, runId, name] = (typeof key === "string" && /^(.+?)\/(.+)$/s.exec(key)) || [];
  return runId && name ? { runId, name } : undefined;
}

/** The name under which a message was posted, if it was for this run. */
export function nameOf(message: Tagged, runId: string): string | undefined {
  const tag = tagOf(message);
  return tag?.runId === runId ? tag.name : undefined;
}
