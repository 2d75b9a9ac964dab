import type { KnownBlock } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { inThread } from "../../runtime/thread.js";
import { changeBlocks } from "./changes.js";
import { markdownPages } from "./markdown.js";

/** From this many characters on, laying a text out would keep Slack's requests waiting, so a thread does it. */
const LONG = 40_000;
/** Lines, cells and styles cost far more than letters, so a shorter text with this many marks goes there too. */
const MANY_MARKS = 4000;
const MARK = /[\n|*_~`[<>]/g;

/** A long text is posted over many tries, each of which needs its pages. */
const recent = new LRUCache<string, Promise<KnownBlock[][]>>({
  maxSize: 2_000_000,
  sizeCalculation: (_pages, key) => key.length,
  ttl: 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

export async function layOutPages(markdown: string, budget: number): Promise<KnownBlock[][]> {
  if (markdown.length < LONG && (markdown.match(MARK)?.length ?? 0) < MANY_MARKS)
    return markdownPages(markdown, budget);
  const key = `${budget} ${markdown}`;
  const pages =
    recent.get(key) ??
    inThread<typeof markdownPages>(new URL("markdown.js", import.meta.url), "markdownPages", [markdown, budget]);
  recent.set(key, pages);
  return pages.catch((error) => {
    recent.delete(key);
    throw error;
  });
}

export async function layOutChanges(before: string, after: string, budget: number): Promise<KnownBlock[]> {
  return Math.max(before.length, after.length) < LONG
    ? changeBlocks(before, after, budget)
    : inThread<typeof changeBlocks>(new URL("changes.js", import.meta.url), "changeBlocks", [before, after, budget]);
}
