import { isAssent, THANKS } from "./assent.js";
import { plainText } from "./incoming.js";

export type Reply =
  | { kind: "approve" }
  | { kind: "reject"; reason: string }
  | { kind: "revise"; feedback: string }
  | { kind: "discussion"; mentions: string[] }
  | { kind: "assent" }
  | { kind: "empty" };

const MENTION = /<@([^<>|]+)(?:\|[^<>]*)?>/g;
const LEADING_MENTION = /^<@([^<>|]+)(?:\|[^<>]*)?>[\s,]*(?::(?![\w+-]+:)\s*)?/;
const DISCUSSION = /^[*_]{0,3}(?:\/\/|<@|<!subteam\^)/;

/** One full stop or any exclamation marks. "approve..." hesitates. */
const STOP = String.raw`(?:\.| ?!+)?`;
const PAUSE = "(?:[.,] ?| ?!+ ?| [-–—] |—| )";
const APPROVAL = new RegExp(`^(?:${THANKS}${PAUSE})?approved?(?:${PAUSE}${THANKS})?${STOP}$`, "i");
const BARE_REJECTION = new RegExp(`^reject(?:ed)?${STOP}$`, "i");

/** A colon after a space starts an emoji, unless another space follows it. */
const REJECTION = /^([*_]{0,3})reject(?:ed)?([*_]{0,3})(?::| :(?=\s))/i;

/** Bold or italic marks in pairs around whole words. A stray one is a footnote or a correction. */
const EMPHASIS = /(?<![a-z])([*_])(?=\S)([^*_]+)(?<=\S)\1(?![a-z])/gi;

/** What a reply in a card's thread asks for. Only a reply that says nothing else approves. */
export function parseReply(slackText: string, botUserId: string): Reply {
  const source = slackText.trim().replace(LEADING_MENTION, (mention, id: string) => (id === botUserId ? "" : mention));
  if (DISCUSSION.test(source)) return { kind: "discussion", mentions: mentionsIn(source, botUserId) };
  const text = plainText(source).trim();
  if (text === "") return { kind: "empty" };

  // Verdicts are read from the source, where a link or a mention labelled "approve" is not the word.
  const bare = withoutEmphasis(source.replace(/\s+/g, " "));
  if (APPROVAL.test(bare)) return { kind: "approve" };
  if (BARE_REJECTION.test(bare)) return { kind: "reject", reason: "" };
  const reason = rejectionReason(source);
  if (reason !== undefined) return { kind: "reject", reason };
  return isAssent(plainText(source.replace(MENTION, " "))) ? { kind: "assent" } : { kind: "revise", feedback: text };
}

function mentionsIn(source: string, botUserId: string): string[] {
  const ids = Array.from(source.matchAll(MENTION), ([, id = ""]) => id);
  return [...new Set(ids)].filter((id) => id !== botUserId);
}

/** Twice, for bold inside italic. */
function withoutEmphasis(text: string): string {
  return text.replace(EMPHASIS, "$2").replace(EMPHASIS, "$2");
}

function rejectionReason(source: string): string | undefined {
  const match = REJECTION.exec(source);
  if (!match) return undefined;
  const [verdict, opened = "", closed = ""] = match;
  const rest = source.slice(verdict.length);
  // Emphasis still open closes after the colon or after the reason.
  const closing = closed ? "" : [...opened].reverse().join("");
  return plainText(rest.replace(closing, "")).trim();
}
