import type { RequestHead } from "../../review/request.js";
import type { Run } from "../../store/runs.js";
import { context, type Message, mention, mentions, safe, say, section, when } from "./blocks.js";
import { awaitedText } from "./tally.js";

const MOST_LINES = 15;

/** A request whose deadline has fired. */
export interface Overdue {
  run: Run;
  request: RequestHead;
  awaited?: string[];
  /** Set if it has just been escalated. */
  escalatedTo?: string[];
  link?: string;
}

export function reminder({ run, request, awaited, escalatedTo }: Overdue): Message {
  const waiting = `has been waiting for ${awaitedText(request, awaited)} since ${when(request.waitingSince)}.`;
  if (escalatedTo) return say(`:rotating_light: *Escalated to ${mentions(escalatedTo)}.* This ${waiting}`);
  // With nobody in particular to remind, the requester is the one who can find someone.
  return say(
    `:alarm_clock: *Reminder.* This ${waiting}${awaited ? "" : ` ${mention(run.requester)}, you may want to ask someone.`}`,
  );
}

export function reminderDigest(items: Overdue[]): Message {
  const people = new Set(
    items.flatMap(({ run, awaited = [run.requester], escalatedTo = [] }) => [...escalatedTo, ...awaited]),
  );
  return digest(`:alarm_clock: *${items.length} requests are still waiting.* ${mentions([...people], 60)}`, items);
}

export function escalationDigest(items: Overdue[]): Message {
  return digest(`:rotating_light: *Escalated to you*, because nobody has answered:`, items);
}

export function expiryDigest(items: Overdue[]): Message {
  return digest(
    `:hourglass: *Expired unanswered.* Nothing was approved; you can start ${items.length === 1 ? "it" : "them"} again.`,
    items,
  );
}

function digest(headline: string, items: Overdue[]): Message {
  const rows = items.slice(0, MOST_LINES).map(({ run, request, escalatedTo, link }) => {
    const facts = [`*${safe(run.title, 80)}*`, `since ${when(request.waitingSince)}`, escalatedTo && "escalated", link];
    return section(facts.filter(Boolean).join("  ·  "));
  });
  const more =
    items.length > rows.length
      ? [context(`And ${items.length - rows.length} more. \`/countersign mine\` shows yours.`)]
      : [];
  return say(headline, ...rows, ...more);
}
