import type { ModalView } from "@slack/web-api";
import { findPost } from "../../store/posts.js";
import { latestOfCard, requestNamed } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { type Form, formOf } from "../../workflow/form.js";
import type { Rerun } from "../../workflow/request.js";
import type { Desk } from "../desk.js";
import { postName } from "../post-names.js";
import { piecesOf } from "../text/pieces.js";
import { answerModal, editModal, feedbackModal, pickModal, rerunModal, type Thread } from "../views/modals.js";

const OUTDATED = "That button does nothing any more.";

/** The modal that a button opens, or the reason why there is none. */
export async function modalFor(desk: Desk, action: string, value: string, thread: Thread): Promise<ModalView | string> {
  const channel = thread.channel || undefined;
  switch (action) {
    case "revise":
    case "reject":
      return feedbackModal({ kind: action, request: value, thread }, action);
    case "edit":
    case "restore":
      return modalForEdit(desk, value, action);
    case "answer": {
      const question = await questionOf(desk, value);
      return question ? answerModal({ kind: action, request: value, thread }, question.title, question.form) : OUTDATED;
    }
    case "rerun": {
      const rerun = await rerunOf(desk, value);
      return rerun ? rerunModal({ kind: action, target: value, channel }, rerun.label, formOf(rerun.form)) : OUTDATED;
    }
    case "repost":
    case "reassign":
    case "hand-over":
      return pickModal({ kind: action, target: value, channel });
    default:
      return OUTDATED;
  }
}

/** Restoring is an edit of the newest version that starts from an earlier one's text. */
async function modalForEdit(desk: Desk, sourceId: string, action: "edit" | "restore"): Promise<ModalView | string> {
  const { db } = desk.engine;
  const source = await requestNamed(db, sourceId);
  if (source?.terms.kind !== "review" || source.terms.editable === undefined) return OUTDATED;
  const latest = await latestOfCard(runStore(db, source.runId), source.card);
  const card = await findPost(db, source.runId, postName.card(source.card));
  if (latest?.status !== "open" || !card?.ts) return "This request is not open for edits now.";
  if (action === "edit" && latest.id !== source.id)
    return `There is a newer version. Please edit version ${latest.version}.`;

  const pieces = piecesOf(source.terms.editable);
  const money = source.amount ? " If you raise the amount, someone else has to approve it." : "";
  const notice = `This is the text of version ${source.version}. Saving it makes version ${latest.version + 1}, which needs its own approval.${money}`;
  const modal = editModal(
    { kind: "edit", request: latest.id, source: source.id, thread: { channel: card.channel, ts: card.ts } },
    pieces,
    notice,
  );
  const fits = modal.blocks.length <= 100 && Buffer.byteLength(JSON.stringify(modal)) <= 245_000;
  return fits ? modal : "This text is too long for one of Slack's forms. Use Revise to say what should change.";
}

export async function rerunOf(desk: Desk, id: string): Promise<Rerun | undefined> {
  const terms = (await requestNamed(desk.engine.db, id))?.terms;
  return terms?.kind === "review" ? terms.rerun : undefined;
}

export async function questionOf(desk: Desk, id: string): Promise<{ title: string; form: Form } | undefined> {
  const request = await requestNamed(desk.engine.db, id);
  return request?.terms.kind === "question"
    ? { title: request.view.title, form: formOf(request.terms.form) }
    : undefined;
}
