import { type Context, executor, StepError } from "countersign";
import { Webhook } from "standardwebhooks";
import { digestOf, titleOf } from "../draft.js";
import { review } from "../review.js";
import { misconfigured, resolved, Settings } from "../settings.js";
import { addressOf } from "./destinations.js";

const PATIENCE = 30_000;
const GONE = 410;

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

/** As Standard Webhooks has it: only a 2xx counts, and a redirect is not followed. */
async function deliver(approvedAddress: string, key: string, body: string, ctx: Context): Promise<void> {
  const { webhook } = ctx.settings(Settings);
  if (!webhook || digestOf(addressOf(webhook).href) !== approvedAddress)
    throw misconfigured("The webhook's url is no longer the one that was approved. Put it back, or cancel the run.");
  const [id, now] = [`msg_${digestOf(key).slice(0, 32)}`, ctx.now()];
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": signerFor(webhook.secret).sign(id, now, body),
  };
  const signal = AbortSignal.any([ctx.signal, AbortSignal.timeout(PATIENCE)]);
  const response = await fetch(addressOf(webhook), { method: "POST", headers, body, redirect: "manual", signal }).catch(
    () => {
      // The cause stays out, since it can quote the address.
      throw new StepError("webhook", "The webhook did not answer. It will be sent again.", { transient: true });
    },
  );
  await response.body?.cancel().catch(() => {});
  if (response.ok) return;
  const transient = response.status !== GONE;
  const next = transient ? "It will be sent again." : "It wants no more: retry if that is mended, or cancel the run.";
  const retryAfterMs = Math.min(Number(response.headers.get("retry-after")) || 0, 86_400) * 1000;
  throw new StepError("webhook", `The webhook answered ${response.status}. ${next}`, { transient, retryAfterMs });
}

function signerFor(secret: { env: string }): Webhook {
  const key = resolved(secret);
  try {
    return new Webhook(key);
  } catch {
    throw misconfigured(`${secret.env} must hold a webhook secret: whsec_ and then base64. Mend it and restart.`);
  }
}
