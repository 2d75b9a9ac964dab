import { setMaxListeners } from "node:events";
import { z } from "zod";
import { iso } from "../../runtime/reports/views.js";
import { sendWebhook, signerFor, WEBHOOK_FAILED, type WebhookMessage } from "../../runtime/webhook.js";
import type { WebhookNotice } from "../../runtime/work/notices.js";
import type { StoredMail } from "../../store/mail.js";
import { findRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun } from "../../store/runs.js";
import { CountersignError, StepError } from "../../workflow/errors.js";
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
export function webhookTargets(settings: Record<string, object> = {}): Targets {
  return (settings[APPROVAL] as { webhooks?: Targets } | undefined)?.webhooks ?? {};
}

/** For start-up: otherwise a bad secret would come to light only once people have decided. */
export async function checkWebhookSecrets(settings: Record<string, object>, env: Api["env"]): Promise<void> {
  for (const [name, target] of Object.entries(webhookTargets(settings))) {
    await signerFor(secretOf(target, env)).catch(({ message }: StepError) => {
      throw new CountersignError("config", `workflows.${APPROVAL}.webhooks.${name} cannot be signed. ${message}`);
    });
  }
}

function secretOf({ secret }: Targets[string], env: Api["env"]): WebhookMessage["secret"] {
  return { env: secret.env, value: env[secret.env]?.trim() ?? "" };
}

/** Receivers that hang could otherwise take all of the outbox's lanes, and hold the cards up. */
export function webhookSender(api: Api): (mail: StoredMail) => Promise<void> {
  let underWay = 0;
  // Each one under way listens for the stop.
  setMaxListeners(0, api.closing);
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
  const target = webhookTargets(options.settings)[name];
  if (!target)
    return log.warn({ run: runId, webhook: name }, "A webhook was dropped, since it is no longer configured");
  const secret = secretOf(target, env);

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
