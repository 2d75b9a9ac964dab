import type { View } from "countersign";
import { type Draft, digestOf, needsEditor, passed, shortened } from "./draft.js";
import { breachesOf } from "./house-rules.js";
import { attachmentName, pathInFolder } from "./publishing/destinations.js";

const ASPECTS = ["clarity", "completeness", "accuracy", "structure"] as const;
const MOST_LISTED = 30;

type Facts = [label: string, value: string | false | undefined][];

/** Computed for each version, edits included, so that nothing on it describes an earlier text unless it says so. */
export function cardOf(draft: Draft): View {
  const facts: Facts = [
    ...ruleFacts(draft),
    ["Style", draft.style],
    ["Audience", draft.audience],
    ["Written by", draft.submitted && draft.feedback.length === 0 && "the requester, and shown as submitted"],
    ...scoreFacts(draft),
    ["Sources", listed([...(draft.notes ? ["the requester's notes"] : []), ...(draft.sources ?? [])])],
    ...destinationFacts(draft),
  ];
  return {
    title: draft.topic,
    body: draft.text,
    fields: facts.flatMap(([label, value]) => (value ? [{ label, value }] : [])),
    destination: draft.channel,
  };
}

function ruleFacts(draft: Draft): Facts {
  const { banned, missing } = breachesOf(draft);
  const quoted = (phrases: string[]): string => listed(phrases.map((phrase) => `“${shortened(phrase, 300)}”`));
  const hasRules = Object.values(draft.rules ?? {}).flat().length > 0;
  return [
    ["⚠️ Banned phrase", quoted(banned)],
    ["⚠️ Missing disclaimer", quoted(missing)],
    ["House rules", hasRules && banned.length + missing.length === 0 && "no banned phrase, no disclaimer missing"],
  ];
}

function scoreFacts(draft: Draft): Facts {
  if (!draft.assessment) return [];
  const { of, score, passMark } = draft.assessment;
  const verdict = passed(draft) ? "" : `, under the pass mark of ${passMark}`;
  const value = score
    ? `${score.overall}/100${verdict} (${ASPECTS.map((aspect) => `${aspect} ${score[aspect]}`).join(", ")})`
    : "unreadable, so not passed";
  if (of === digestOf(draft.text))
    return [
      ["AI score", value],
      ["AI feedback", score && shortened(score.feedback, 400)],
    ];
  const why = draft.feedback.length === 0 && needsEditor(draft) ? ", which the AI editor rewrote" : "";
  return [["AI score", `none for this version${why}. First draft: ${value}`]];
}

function destinationFacts(draft: Draft): Facts {
  const { attach, folder, webhook, rehearsal } = draft;
  const skipped = rehearsal ? " (skipped in a rehearsal)" : "";
  return [
    ["Attachments", attach?.map((format) => attachmentName(draft, format)).join(", ")],
    ["Folder", folder && pathInFolder(draft, folder) + skipped],
    ["Webhook", webhook && webhook.shown + skipped],
  ];
}

function listed(items: string[]): string {
  const rest = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${rest} more`] : [])].join("; ");
}
