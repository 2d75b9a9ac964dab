import type { OpenRequest } from "../../runtime/reports/views.js";
import type { Response } from "../../runtime/reviews/respond.js";
import { parseReply } from "../../slack/text/reply.js";
import { type Entries, EntryError, type Field, type Form, formOf, readEntries } from "../../workflow/form.js";
import type { Stage } from "./stage.js";

export const REQUESTER = "requester";
export const REVIEWER = "reviewer";
/** Whoever has raised an amount cannot approve it, so the person at the keyboard plays a colleague too. */
export const COLLEAGUE = "colleague";

/** Puts a request to the person at the keyboard. Nothing comes back if the input ends first. */
export async function askFor(request: OpenRequest, stage: Stage): Promise<Response | undefined> {
  if (request.kind === "review") {
    const isPreview = request.askOf === "requester";
    stage.show(`${isPreview ? "Private preview" : "Review"}, version ${request.version}:`, request.view);
    const response = await review(request.revisable, stage);
    return response && isPreview ? { ...response, by: REQUESTER } : response;
  }
  stage.show("Question:", request.view);
  return answer(formOf(request.form), request.askOf === "requester" ? REQUESTER : REVIEWER, stage);
}

async function review(revisable: boolean, stage: Stage): Promise<Response | undefined> {
  const choices = revisable ? "approve (a), reject: why, or what to change" : "approve (a), or reject: why";
  for (let line = await stage.ask(choices); line !== undefined; line = await stage.ask(choices)) {
    const response = readVerdict(line);
    if (response && (revisable || response.decision !== "revise")) return response;
    stage.say("That decides nothing.");
  }
  return undefined;
}

/** As a reply in a card's thread is read, with "a" for "approve" and an optional "revise:" before feedback. */
export function readVerdict(line: string): Response | undefined {
  if (/^a$/i.test(line)) return { decision: "approve", by: REVIEWER };
  const [, feedback] = /^revise *:\s*(.+)/is.exec(line) ?? [];
  if (feedback) return { decision: "revise", feedback, by: REVIEWER };
  // Half an answer, or one meant for another kind of prompt.
  if (/^(?:.?|no|revise *:?)$/i.test(line)) return undefined;
  const reply = parseReply(line.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), "");
  if (reply.kind === "approve") return { decision: "approve", by: REVIEWER };
  if (reply.kind === "reject") return { decision: "reject", feedback: reply.reason, by: REVIEWER };
  return reply.kind === "revise" ? { decision: "revise", feedback: line, by: REVIEWER } : undefined;
}

async function answer(form: Form, by: string, stage: Stage): Promise<Response | undefined> {
  const entries: Entries = {};
  for (const field of form.fields) {
    entries[field.name] = await fillIn(field, stage);
    if (entries[field.name] === undefined) return undefined;
  }
  return { decision: "answer", value: readEntries(form, entries), by };
}

async function fillIn(field: Field, stage: Stage): Promise<string | undefined> {
  const { name, label, hint, kind, options, required } = field;
  const notes = [hint, options.join(", "), kind === "boolean" && "yes or no", !required && "optional"].filter(Boolean);
  for (;;) {
    const line = await stage.ask(notes.length > 0 ? `${label} (${notes.join("; ")})` : label);
    try {
      if (line !== undefined) readEntries({ fields: [field], single: true }, { [name]: line });
      return line;
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      stage.say(error.message);
    }
  }
}
