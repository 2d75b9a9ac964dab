import type { Screen } from "../../protocol.js";

export interface Suggestion {
  /** What replaces the word being typed. */
  word: string;
  usage?: string;
  detail?: string;
}

const INVITE = { word: "/invite", usage: "@name", detail: "Add a person or an app to this channel" };

export function lastWord(typed: string): string {
  return typed.split(/\s/).at(-1) ?? "";
}

/** Completions for the last word: a command (first word only, and not in a thread), an `@name` or a `#channel`. */
export function suggestionsFor(typed: string, { app, users, conversations }: Screen, inThread: boolean): Suggestion[] {
  const word = lastWord(typed).toLowerCase();
  if (word === "") return [];
  const commands = app.commands.map((one) => ({ word: one.command, usage: one.usage_hint, detail: one.description }));
  return [
    ...(inThread || /\s/.test(typed) ? [] : [...commands, INVITE]),
    ...users.filter(({ deleted }) => !deleted).map(({ name, real_name }) => ({ word: `@${name}`, detail: real_name })),
    ...conversations.filter(({ type }) => type !== "im").map(({ name }) => ({ word: `#${name}` })),
  ].filter((suggestion) => suggestion.word.toLowerCase().startsWith(word));
}
