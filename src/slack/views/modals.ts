import type { KnownBlock, ModalView } from "@slack/web-api";
import { z } from "zod";
import type { Entries, Form } from "../../workflow/form.js";
import type { Command } from "../commands.js";
import { plain } from "./blocks.js";
import { formBlocks, LONGEST_INPUT } from "./form.js";

const Thread = z.object({ channel: z.string(), ts: z.string() });
export type Thread = z.output<typeof Thread>;

/** All that a submission needs travels in the modal, so it counts after a restart too. */
export const Purpose = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("start"),
    workflow: z.string(),
    channel: z.string(),
    direct: z.boolean(),
    responseUrl: z.string(),
  }),
  z.object({ kind: z.enum(["revise", "reject", "answer"]), request: z.string(), thread: Thread }),
]);
export type Purpose = z.output<typeof Purpose>;

const FEEDBACK = {
  revise: { title: "Ask for a revision", submit: "Revise", label: "What should change?", required: true },
  reject: { title: "Reject", submit: "Reject", label: "Why?", required: false },
};

export function feedbackForm(kind: keyof typeof FEEDBACK): Form {
  const { label, required } = FEEDBACK[kind];
  return {
    single: true,
    fields: [{ name: "feedback", label, required, kind: "text", options: [], maxLength: LONGEST_INPUT }],
  };
}

export function feedbackModal(purpose: Purpose, kind: keyof typeof FEEDBACK): ModalView {
  return modal(purpose, FEEDBACK[kind].title, FEEDBACK[kind].submit, formBlocks(feedbackForm(kind)));
}

export function answerModal(purpose: Purpose, question: string, form: Form): ModalView {
  return modal(purpose, "Answer", "Send", [{ type: "section", text: plain(question, 3000) }, ...formBlocks(form)]);
}

export function startModal(purpose: Purpose, { command, form }: Command, entries: Entries): ModalView {
  return modal(purpose, command, "Start", formBlocks(form, entries));
}

function modal(purpose: Purpose, title: string, submit: string, blocks: KnownBlock[]): ModalView {
  return {
    type: "modal",
    callback_id: purpose.kind,
    private_metadata: JSON.stringify(purpose),
    title: plain(title, 24),
    submit: plain(submit, 24),
    close: plain("Cancel", 24),
    blocks,
  };
}
