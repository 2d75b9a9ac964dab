import { z } from "zod";
import { parseRequestId, type StoredRequest } from "../../review/request.js";
import { findRequest, withContent } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { formOf } from "../../workflow/form.js";
import type { Desk } from "../desk.js";
import { note } from "../out/notes.js";
import { threadLane } from "../post-names.js";
import { say } from "../views/blocks.js";
import { answerModal, feedbackModal } from "../views/modals.js";
import { positionOf } from "./incoming.js";
import { type Ack, openModal, store, storeFor } from "./intake.js";

const Click = z.object({
  user: z.object({ id: z.string() }),
  trigger_id: z.string(),
  response_url: z.string().optional(),
  container: z.object({ channel_id: z.string().default(""), message_ts: z.string().default("") }),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string().default(""), action_ts: z.string() })]),
});

export async function onClick(desk: Desk, body: unknown, ack: Ack): Promise<void> {
  const { data: click } = Click.safeParse(body);
  if (!click) return ack();
  const [{ action_id: action, value, action_ts }] = click.actions;
  const thread = { channel: click.container.channel_id, ts: click.container.message_ts };
  const from = { user: click.user.id, channel: thread.channel || undefined, responseUrl: click.response_url };
  const outdated = (): Promise<void> =>
    desk.engine.db.commit([note(desk, from, say("That button does nothing any more."))]);

  switch (action) {
    case "approve":
      await store(desk, {
        id: click.trigger_id,
        lane: threadLane(thread),
        position: positionOf(action_ts),
        runId: parseRequestId(value)?.runId,
        payload: {
          kind: "response",
          from,
          thread,
          request: value,
          response: { decision: action, by: from.user },
          route: "button",
        },
      });
      return ack();
    case "retry":
    case "repeat":
      await storeFor(desk, click.trigger_id, { kind: "order", from, order: action, run: value });
      return ack();
    case "revise":
    case "reject":
      await ack();
      return openModal(desk, click.trigger_id, feedbackModal({ kind: action, request: value, thread }, action), from);
    case "answer": {
      await ack();
      const request = await requestNamed(desk, value);
      if (request?.terms.kind !== "question") return outdated();
      const modal = answerModal(
        { kind: action, request: value, thread },
        request.view.title,
        formOf(request.terms.form),
      );
      return openModal(desk, click.trigger_id, modal, from);
    }
    default:
      await ack();
      return outdated();
  }
}

export async function requestNamed({ engine }: Desk, id: string): Promise<StoredRequest | undefined> {
  const { runId = "", ordinal = 0 } = parseRequestId(id) ?? {};
  const run = runStore(engine.db, runId);
  const head = await findRequest(run, ordinal);
  return head && withContent(run, head);
}
