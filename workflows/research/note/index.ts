import { type View, withoutLinks } from "countersign";
import { z } from "zod";
import { adviceIn } from "./advice.js";
import { NEWS_HEADING } from "./layout.js";
import { unsupportedNumbers } from "./numbers.js";

const LONGEST_FLAG = 2000;

/** It holds finished Markdown, so that no later change of code stands between the approval and the publication. */
export const Note = z.object({
  ticker: z.string(),
  /** With the figures. Neither a revision nor an edit touches it. */
  head: z.string(),
  prose: z.string(),
  /** A revision leaves it alone. A person can edit it. */
  news: z.string(),
  foot: z.string(),
  facts: z.string(),
  /** Why a branch failed. For the reviewer only. */
  failures: z.array(z.string()),
  /** All feedback so far, so that one revision does not undo another. */
  feedback: z.array(z.string()),
  channel: z.string().optional(),
});
export type Note = z.output<typeof Note>;

const joined = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");

export const textOf = ({ head, prose, news, foot }: Note): string => joined(head, prose, news, foot);

export const editableText = ({ prose, news }: Note): string => joined(prose, news);

export function withEdit(note: Note, text: string): Note {
  const start = note.news ? `\n${text}`.lastIndexOf(`\n${NEWS_HEADING}`) : -1;
  const cut = start < 0 ? text.length : start;
  return { ...note, prose: text.slice(0, cut).trim(), news: text.slice(cut).trim() };
}

/** The checks run here, so that every version has them, an edited one too. */
export function viewOf(note: Note): View {
  const words = withoutLinks(editableText(note));
  const flags = Object.entries({
    "⚠️ Not in the data": unsupportedNumbers(words, note.facts),
    "⚠️ Reads as a recommendation": adviceIn(words),
  })
    .filter(([, found]) => found.length > 0)
    .map(([label, found]) => ({ label, value: clipped(found.map((each) => `“${each}”`).join(", ")) }));
  const clear = { label: "Checks", value: "no unsupported number and no recommendation found" };
  return {
    // A long note moves to the thread with its flags, so the title points to them.
    title: `Research note: ${note.ticker}${flags.length > 0 ? " (⚠️ flagged)" : ""}`,
    fields: [
      ...note.failures.map((failure) => ({ label: "⚠️ Incomplete", value: clipped(failure) })),
      ...(flags.length > 0 ? flags : [clear]),
    ],
    body: textOf(note),
    destination: note.channel,
  };
}

function clipped(text: string): string {
  return text.length > LONGEST_FLAG ? `${text.slice(0, LONGEST_FLAG)}… and more` : text;
}
