import { type Context, executor, sendWebhook } from "countersign";
import { digestOf, titleOf } from "../draft.js";
import { review } from "../review.js";
import { misconfigured, resolved, Settings } from "../settings.js";
import { addressOf } from "./destinations.js";

export const toWebhook = executor({
  id: "send",
  input: review.approved,
  async run({ request: { subject: draft, version }, at }, ctx): Promise<null> {
    if (!draft.webhook) return null;
    const { digest } = draft.webhook;
    const data = { run: ctx.run.id, version, title: titleOf(draft), text: draft.text };
    const body = JSON.stringify({ type: "draft.published", timestamp: at, data });
    if (ctx.rehearsal) ctx.tell("This is a rehearsal, so no webhook was sent.");
    // A receiver cannot be asked what it got. It is sent the same webhook-id again, by which it knows a repeat.
    else await ctx.once("webhook", (key) => deliver(digest, key, body, ctx), { lookup: () => undefined });
    return null;
  },
});

async function deliver(approvedAddress: string, key: string, body: string, ctx: Context): Promise<void> {
  const { webhook } = ctx.settings(Settings);
  if (!webhook || digestOf(addressOf(webhook).href) !== approvedAddress)
    throw misconfigured("The webhook's url is no longer the one that was approved. Put it back, or cancel the run.");
  const secret = { ...webhook.secret, value: resolved(webhook.secret) };
  const id = `msg_${digestOf(key).slice(0, 32)}`;
  await sendWebhook({ url: addressOf(webhook), secret, id, body, now: ctx.now(), signal: ctx.signal });
}
