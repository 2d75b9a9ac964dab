import type { ModalView } from "@slack/web-api";
import { z } from "zod";
import { parseRequestId } from "../../review/request.js";
import type { Response } from "../../runtime/respond.js";
import { findPost } from "../../store/posts.js";
import { latestOfCard, requestNamed } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { formOf } from "../../workflow/form.js";
import type { Rerun } from "../../workflow/request.js";
import type { Desk } from "../desk.js";
import { note } from "../out/notes.js";
import { postName, threadLane } from "../post-names.js";
import { piecesOf } from "../text/pieces.js";
import { say } from "../views/blocks.js";
import { answerModal, editModal, feedbackModal, pickModal, rerunModal } from "../views/modals.js";
import { positionOf } from "./incoming.js";
import { type Ack, openModal, store, storeFor } from "./intake.js";

const Click = z.object({
  user: z.object({ id: z.string() }),
  trigger_id: z.string(),
  response_url: z.string().optional(),
  container: z.object({ channel_id: z.string().default(""), message_ts: z.string().default("") }),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string().default(""), action_ts: z.string() })]),
});

const OUTDATED = "That button does nothing any more.";

export async function onClick(desk: Desk, body: unknown, ack: Ack): Promise<void> {
  const { data: click } = Click.safeParse(body);
  if (!click) return ack();
  const [{ action_id, value, action_ts }] = click.actions;
  // Two buttons in one row need different ids, which follow a space.
  const [action] = action_id.split(" ");
  const thread = { channel: click.container.channel_id, ts: click.container.message_ts };
  const from = { user: click.user.id, channel: thread.channel || undefined, responseUrl: click.response_url };
  const tell = (words: string): Promise<void> => desk.engine.db.commit([note(desk, from, say(words))]);

  const decide = async (response: Response): Promise<void> => {
    const payload = { kind: "response", from, thread, request: value, response, route: "button" } as const;
    const runId = parseRequestId(value)?.runId;
    await store(desk, {
      id: click.trigger_id,
      lane: threadLane(thread),
      position: positionOf(action_ts),
      runId,
      payload,
    });
    await ack();
  };

  switch (action) {
    case "approve":
      return decide({ decision: action, by: from.user });
    case "retry":
    case "retry-all":
    case "repeat":
    case "release":
    case "cancel":
    case "nudge":
    case "apply-policy":
    case "stalled":
      await storeFor(desk, click.trigger_id, { kind: "order", from, order: action, target: value });
      return ack();
    case "repost":
    case "reassign":
    case "hand-over":
      await ack();
      return openModal(desk, click.trigger_id, pickModal({ kind: action, target: value, channel: from.channel }), from);
    case "rerun": {
      await ack();
      const rerun = await rerunOf(desk, value);
      if (!rerun) return tell(OUTDATED);
      return openModal(
        desk,
        click.trigger_id,
        rerunModal({ kind: action, target: value, channel: from.channel }, rerun.label, formOf(rerun.form)),
        from,
      );
    }
    case "edit":
    case "restore": {
      await ack();
      const modal = await modalForEdit(desk, value, action);
      return typeof modal === "string" ? tell(modal) : openModal(desk, click.trigger_id, modal, from);
    }
    case "revise":
    case "reject":
      await ack();
      return openModal(desk, click.trigger_id, feedbackModal({ kind: action, request: value, thread }, action), from);
    case "answer": {
      const request = await requestNamed(desk.engine.db, value);
      const form = request?.terms.kind === "question" ? formOf(request.terms.form) : undefined;
      if (form?.fields.length === 0) return decide({ decision: action, value: {}, by: from.user });
      await ack();
      if (!request || !form) return tell(OUTDATED);
      return openModal(
        desk,
        click.trigger_id,
        answerModal({ kind: action, request: value, thread }, request.view.title, form),
        from,
      );
    }
    default:
      await ack();
      return tell(OUTDATED);
  }
}

/** Restoring is an edit of the newest version that starts from an earlier one's text. */
async function modalForEdit(desk: Desk, sourceId: string, action: "edit" | "restore"): Promise<ModalView | string> {
  const { db } = desk.engine;
  const source = await requestNamed(desk.engine.db, sourceId);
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
