import { z } from "zod";

export const Article = z.object({
  title: z.string(),
  excerpt: z.string(),
  source: z.string(),
  url: z.string(),
  date: z.string(),
});
export type Article = z.output<typeof Article>;

/** The same for all addresses of one page. Undefined for what is not a web address. */
export function pageOf(address: string): string | undefined {
  const url = /^https?:\/\/[^\s<>]+$/.test(address) ? URL.parse(address) : null;
  if (!url) return undefined;
  const query = [...url.searchParams].filter(([name]) => !/^(?:utm_|guccounter$|\.tsrc$)/.test(name));
  return `${url.host.replace(/^www\./, "")}${url.pathname.replace(/\/$/, "")}?${new URLSearchParams(query)}`;
}

/** Those inside the window, newest first, with each page and each headline once. */
export function distinctWithin(articles: Article[], { from, to }: { from: string; to: string }): Article[] {
  const seen = new Set<string>();
  return articles
    .filter(({ date }) => z.iso.date().safeParse(date).success && date >= from && date <= to)
    .toSorted((one, other) => other.date.localeCompare(one.date))
    .filter(({ url, title }) => {
      const [page, headline] = [pageOf(url), wordsOf(title)];
      if (!page || seen.has(page) || seen.has(headline)) return false;
      seen.add(page).add(headline);
      return true;
    });
}

/** Sites that reprint a story keep its headline, and often add their name: "… | Example Times". */
function wordsOf(title: string): string {
  const bare = title.replace(/(?<=.{25}) [|–—-](?: \p{Lu}\S*){1,4}$/u, "");
  return bare.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}
