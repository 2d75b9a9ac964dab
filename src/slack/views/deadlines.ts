import { isProgram } from "../../review/programs.js";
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
  const waiting = `has been waiting for ${awaitedText(run, request, awaited)} since ${when(request.waitingSince)}.`;
  if (escalatedTo)
    return say(
      `:rotating_light: *Escalated to ${mentions(escalatedTo)}.* This ${waiting} Escalation makes nobody an approver; \`/countersign show ${run.id}\` has a Nudge button.`,
    );
  // With nobody in particular to remind, the requester is the one who can find someone.
  return say(
    `:alarm_clock: *Reminder.* This ${waiting}${awaited || isProgram(run.requester) ? "" : ` ${mention(run.requester)}, you may want to ask someone.`}`,
  );
}

export function reminderDigest(items: Overdue[]): Message {
  const people = new Set(
    items.flatMap(({ run, awaited = [run.requester], escalatedTo = [] }) => [...escalatedTo, ...awaited]),
  );
  return digest(
    `:alarm_clock: *${items.length} requests are still waiting.* ${mentions(
      [...people].filter((id) => !isProgram(id)),
      60,
    )}`,
    items,
  );
}

export function unreachedDigest(items: Overdue[]): Message {
  return digest(
    ":alarm_clock: *Still waiting, in a channel that you are not in.* You are awaited, or it was escalated to you.",
    items,
  );
}

export function expiryDigest(items: Overdue[]): Message {
  return digest(
    `:hourglass: *Expired.* Time ran out before ${items.length === 1 ? "this request was" : "these requests were"} decided.`,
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
