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

/** The name under which a message was posted, if it was for this run. */
export function nameOf({ metadata }: Tagged, runId: string): string | undefined {
  const { key } = Object(metadata?.event_payload);
  return typeof key === "string" && key.startsWith(`${runId}/`) ? key.slice(runId.length + 1) : undefined;
}
