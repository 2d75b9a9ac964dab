import { z } from "zod";
import type { Core } from "../../runtime/core.js";
import type { WebhookNotice } from "../../runtime/notices.js";
import { iso } from "../../runtime/views.js";
import { sendWebhook, WEBHOOK_FAILED } from "../../runtime/webhook.js";
import type { StoredMail } from "../../store/mail.js";
import { findRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun } from "../../store/runs.js";
import { StepError } from "../../workflow/errors.js";
import type { Api } from "./api.js";
import { Review } from "./review-schemas.js";
import { describeReview, statusOf } from "./review-view.js";

/** The workflow whose runs are outside reviews. */
export const APPROVAL = "approval";

const MOST_AT_ONCE = 32;

export const WebhookBody = z.object({
  type: z.string().describe('"review." and then the status.'),
  timestamp: z.string().meta({ format: "date-time" }),
  data: Review,
});

type Targets = Record<string, { url: string; secret: { env: string } }>;

/** The workflow declares these settings, and they were checked at start-up. */
export function webhookTargets({ options }: Core): Targets {
  return (options.settings?.[APPROVAL] as { webhooks?: Targets } | undefined)?.webhooks ?? {};
}

/** Receivers that hang could otherwise take all of the outbox's lanes, and hold the cards up. */
export function webhookSender(api: Api): (mail: StoredMail) => Promise<void> {
  let underWay = 0;
  return async (mail) => {
    if (underWay >= MOST_AT_ONCE)
      throw new StepError(WEBHOOK_FAILED, "It has to wait its turn.", { retryAfterMs: 1000 });
    underWay++;
    await deliverWebhook(api, mail).finally(() => underWay--);
  };
}

/** Says the same in every attempt, whatever has become of the review since. */
async function deliverWebhook({ engine, env, closing }: Api, { runId = "", payload }: StoredMail): Promise<void> {
  const { db, log, clock, options } = engine;
  const { target: name, ordinal, status: runStatus, at } = payload as WebhookNotice;
  const [run, request] = [await findRun(db, runId), await findRequest(runStore(db, runId), ordinal)];
  if (!run || !request) return;
  if (options.rehearsal) return log.info({ run: runId }, "This is a rehearsal, so no webhook was sent");
  const target = webhookTargets(engine)[name];
  if (!target)
    return log.warn({ run: runId, webhook: name }, "A webhook was dropped, since it is no longer configured");
  const secret = { ...target.secret, value: env[target.secret.env]?.trim() ?? "" };
  if (!secret.value)
    throw new StepError(WEBHOOK_FAILED, `The webhook "${name}" has no secret. Set ${target.secret.env} and restart.`);

  const data = await describeReview(db, run, request, statusOf(runStatus, request));
  const body = JSON.stringify({ type: `review.${data.status}`, timestamp: iso(at), data } satisfies z.input<
    typeof WebhookBody
  >);
  const id = `msg_${runId}_${data.version}_${data.status}`;
  await sendWebhook({ url: target.url, secret, id, body, now: new Date(clock.now()), signal: closing }).catch(
    // Without the receiver's Retry-After, which would keep a lasting failure out of the stalled list.
    ({ message, transient }: StepError) => {
      throw new StepError(WEBHOOK_FAILED, `${message} "${name}" is tried again by itself.`, { transient });
    },
  );
}
