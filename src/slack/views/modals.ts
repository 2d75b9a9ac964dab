import type { KnownBlock, ModalView } from "@slack/web-api";
import { z } from "zod";
import type { Entries, Form } from "../../workflow/form.js";
import type { Command } from "../commands.js";
import type { Piece } from "../text/pieces.js";
import { context, plain } from "./blocks.js";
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
  z.object({ kind: z.literal("rerun"), target: z.string(), channel: z.string().optional() }),
  /** `source` is the version whose text the inputs began with. */
  z.object({ kind: z.literal("edit"), request: z.string(), source: z.string(), thread: Thread }),
  z.object({ kind: z.enum(["hand-over", "reassign", "repost"]), target: z.string(), channel: z.string().optional() }),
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

export function rerunModal(purpose: Purpose, label: string, form: Form): ModalView {
  return modal(purpose, label, "Start", [
    ...formBlocks(form),
    context("This withdraws the present card, and a new one follows."),
  ]);
}

export function editModal(purpose: Purpose, pieces: Piece[], notice: string): ModalView {
  const inputs = pieces.map(
    ({ text }, index): KnownBlock => ({
      type: "input",
      block_id: `piece-${index}`,
      label: plain(pieces.length > 1 ? `Part ${index + 1} of ${pieces.length}` : "Text", 2000),
      optional: pieces.length > 1,
      element: {
        type: "plain_text_input",
        action_id: "value",
        multiline: true,
        max_length: LONGEST_INPUT,
        initial_value: text || undefined,
      },
    }),
  );
  return modal(purpose, "Edit", "Save", [context(notice), ...inputs]);
}

const PICKS = {
  "hand-over": {
    title: "Hand over",
    label: "Who should answer in your name?",
    hint: "The two of you will have one vote between you.",
    type: "users_select",
  },
  reassign: {
    title: "Reassign",
    label: "Who should approve this stage instead?",
    hint: "The number of approvals needed stays the same.",
    type: "multi_users_select",
  },
  repost: {
    title: "Repost",
    label: "Where should the card go?",
    hint: "Countersign must be in that channel, and all who are in it will see the card.",
    type: "conversations_select",
  },
} as const;

/** Asks for people or a channel. */
export function pickModal(purpose: Purpose & { kind: keyof typeof PICKS }): ModalView {
  const { title, label, hint, type } = PICKS[purpose.kind];
  return modal(purpose, title, title, [
    {
      type: "input",
      block_id: "pick",
      label: plain(label, 2000),
      hint: plain(hint, 2000),
      element: { type, action_id: "value" },
    },
  ]);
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
