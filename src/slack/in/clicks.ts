import { z } from "zod";
import type { Response } from "../../runtime/reviews/respond.js";
import type { Desk } from "../desk.js";
import { note } from "../out/notes.js";
import { say } from "../views/blocks.js";
import { modalFor, questionOf } from "./button-modals.js";
import { positionOf } from "./incoming.js";
import { type Ack, openModal, storeFor, storeResponse } from "./intake.js";

const Click = z.object({
  user: z.object({ id: z.string() }),
  trigger_id: z.string(),
  response_url: z.string().optional(),
  container: z.object({ channel_id: z.string().default(""), message_ts: z.string().default("") }),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string().default(""), action_ts: z.string() })]),
});

const ORDERS = ["retry", "retry-all", "repeat", "release", "cancel", "nudge", "apply-policy", "stalled"] as const;

/** A click is a response or an order, which is stored before the ack, or else it opens a modal. */
export async function onClick(desk: Desk, body: unknown, ack: Ack): Promise<void> {
  const { data: click } = Click.safeParse(body);
  if (!click) return ack();
  const [{ action_id, value, action_ts }] = click.actions;
  // Two buttons in one row need different ids, which follow a space.
  const [action = ""] = action_id.split(" ");
  const thread = { channel: click.container.channel_id, ts: click.container.message_ts };
  const from = { user: click.user.id, channel: thread.channel || undefined, responseUrl: click.response_url };

  const response = await responseBy(desk, action, value, from.user);
  if (response) {
    const sent = { from, thread, request: value, response, route: "button" } as const;
    await storeResponse(desk, click.trigger_id, positionOf(action_ts), sent);
    return ack();
  }
  const order = ORDERS.find((each) => each === action);
  if (order) {
    await storeFor(desk, click.trigger_id, { kind: "order", from, order, target: value });
    return ack();
  }
  await ack();
  const modal = await modalFor(desk, action, value, thread);
  if (typeof modal === "string") return desk.engine.db.commit([note(desk, from, say(modal))]);
  return openModal(desk, click.trigger_id, modal, from);
}

/** Approving needs no modal, and nor does a question that has no fields. */
async function responseBy(desk: Desk, action: string, request: string, by: string): Promise<Response | undefined> {
  if (action === "approve") return { decision: action, by };
  if (action !== "answer") return undefined;
  const question = await questionOf(desk, request);
  return question?.form.fields.length === 0 ? { decision: action, value: {}, by } : undefined;
}
