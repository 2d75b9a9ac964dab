import { BARE_MENTION, BARE_URL, isBroadcast, TOKEN, unescapeText } from "./markup.js";
import { runsOf, textObjectsOf } from "./reading.js";
import type { Inline } from "./rich-text.js";
import type { Content, Exposure } from "./types.js";
import type { Workspace } from "./workspace.js";

const MARKDOWN_LINK = /\[([^[\]]*)\]\(([^()[\]\s]+)/g;

export interface Parsing {
  /** Whether a bare `@here` in the top-level text is live. */
  linkNames: boolean;
  previews: boolean;
}

/** Works out whom a message would ping and where its links lead, from its blocks and its fallback text. */
export function exposureOf({ text, blocks = [] }: Content, parsing: Parsing, workspace: Workspace): Exposure {
  const pings = new Set<string>();
  const urls = new Set<string>();
  const disguisedLinks: Exposure["disguisedLinks"] = [];

  function link(url: string, label = url): void {
    urls.add(url);
    if (label !== url && `mailto:${label}` !== url) disguisedLinks.push({ url, label });
  }

  function readToken(target: string, label?: string): void {
    if (target.startsWith("@")) pings.add(target.slice(1));
    else if (target.startsWith("!subteam^")) pings.add(target.slice("!subteam^".length));
    else if (target.startsWith("!") && isBroadcast(target.slice(1))) pings.add(`@${target.slice(1)}`);
    else if (/^[a-z][a-z\d+.-]*:/i.test(target)) link(unescapeText(target), label && unescapeText(label));
  }

  function readMrkdwn(source: string, bare: { names: boolean; urls: boolean }): void {
    for (const [, target = "", label] of source.matchAll(TOKEN)) readToken(target, label);
    const prose = source.replace(TOKEN, " ");
    if (bare.urls) for (const [url] of prose.matchAll(BARE_URL)) link(unescapeText(url));
    if (!bare.names) return;
    for (const [, name = ""] of prose.matchAll(BARE_MENTION)) {
      const pinged = isBroadcast(name) ? `@${name}` : workspace.named(name)?.id;
      if (pinged) pings.add(pinged);
    }
  }

  function readInline(inline: Inline): void {
    if (inline.type === "user") pings.add(inline.user_id);
    if (inline.type === "usergroup") pings.add(inline.usergroup_id);
    if (inline.type === "broadcast") pings.add(`@${inline.range}`);
    if (inline.type === "link") link(inline.url, inline.text);
  }

  readMrkdwn(text, { names: parsing.linkNames, urls: true });
  for (const block of blocks) {
    for (const object of textObjectsOf(block)) {
      if (object.type === "mrkdwn") readMrkdwn(object.text, { names: !object.verbatim, urls: !object.verbatim });
    }
    if (block.type === "rich_text") block.elements.flatMap(runsOf).flat().forEach(readInline);
    if (block.type === "markdown") {
      readMrkdwn(block.text, { names: true, urls: true });
      for (const [, label, url = ""] of block.text.matchAll(MARKDOWN_LINK)) link(url, label);
    }
  }
  const unfurls = parsing.previews ? [...urls].filter((url) => /^https?:/i.test(url)) : [];
  return { pings: [...pings], unfurls, disguisedLinks };
}
