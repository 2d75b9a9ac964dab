import { type Office, StepError } from "countersign";
import type Stripe from "stripe";
import { orderKey } from "../orders/listing.js";
import { Settings } from "../settings.js";
import { sum } from "../sum.js";
import { failureOf, genuine, isRefusal, statusOf } from "./stripe-errors.js";

export type StripeRefund = {
  id: string;
  amount: number;
  at: number;
  status: string;
  failure?: string;
  /** Both are set if it was made here. */
  approval?: string;
  order?: string;
};

export interface Charge {
  id: string;
  intent?: string;
  /** As its metadata has it. */
  order?: string;
  currency: string;
  at: number;
  paid: number;
  refunded: number;
  disputed: boolean;
  refunds: StripeRefund[];
}

interface RefundOrder {
  payment: string;
  amount: number;
  /** Never "fraudulent", which would put the customer on the shop's block lists. */
  reason: "duplicate" | "requested_by_customer";
  order: string;
  approval: string;
}

const TIMEOUT_MS = 30_000;

export function hasFailed({ status }: StripeRefund): boolean {
  return status === "failed" || status === "canceled";
}

/** Undefined without a key. A rehearsal takes only a test key, since anyone can approve in one. */
export async function stripeFor(office: Office): Promise<Payments | undefined> {
  if (office.rehearsal && !hasTestKey()) return undefined;
  return connectStripe(office.settings(Settings).orderMetadataKey);
}

export function hasTestKey(): boolean {
  return /^[sr]k_test_/.test(process.env.STRIPE_SECRET_KEY ?? "");
}

export async function connectStripe(orderField: string): Promise<Payments | undefined> {
  const [key, address] = [process.env.STRIPE_SECRET_KEY?.trim(), process.env.STRIPE_API_URL];
  if (!key) return undefined;
  // The client would report a key that no header can hold as a failed connection.
  if (!/^[!-~]+$/.test(key))
    throw new StepError("stripe-key", "STRIPE_SECRET_KEY must be one word of printable ASCII characters.");
  const { default: Client } = await import("stripe");
  // The engine retries, so that Stripe is asked what happened before anything is sent again.
  const client = new Client(key, { maxNetworkRetries: 0, timeout: TIMEOUT_MS, telemetry: false, ...hostOf(address) });
  return new Payments(client, orderField);
}

export async function requireStripe(office: Office): Promise<Payments> {
  const stripe = await stripeFor(office);
  if (stripe) return stripe;
  throw new StepError("no-stripe-key", "This refund goes through Stripe, but STRIPE_SECRET_KEY is no longer set.");
}

function hostOf(address: string | undefined): Stripe.StripeConfig {
  if (!address) return {};
  const url = URL.parse(address);
  if (url?.protocol === "https:") return { protocol: "https", host: url.hostname, port: url.port || 443 };
  if (url?.protocol === "http:") return { protocol: "http", host: url.hostname, port: url.port || 80 };
  throw new StepError("stripe-address", "STRIPE_API_URL must be an address such as http://localhost:12111.");
}

/** The little of Stripe that refunds need, in this workflow's own terms. */
export class Payments {
  readonly #stripe: Stripe;
  readonly #orderField: string;

  constructor(stripe: Stripe, orderField: string) {
    this.#stripe = stripe;
    this.#orderField = orderField;
  }

  /** Throws unless the key can read all that a refund needs. */
  async probe(): Promise<void> {
    for (const resource of [this.#stripe.charges, this.#stripe.paymentIntents, this.#stripe.refunds])
      await reading([], async () => genuine<{ data: unknown[] }>(await resource.list({ limit: 1 })));
  }

  /** The payments that have this order in their metadata. Undefined where the account or the key cannot search. */
  search(order: string): Promise<string[] | undefined> {
    const query = [orderKey(order), `#${orderKey(order)}`]
      .map((id) => `metadata["${this.#orderField}"]:${JSON.stringify(id)}`)
      .join(" OR ");
    return reading([400, 403, 404], async () => {
      const ids: string[] = [];
      for (const resource of [this.#stripe.charges, this.#stripe.paymentIntents]) {
        for await (const { id, metadata, status } of resource.search({ query, limit: 100 }))
          if (status === "succeeded" && orderKey(metadata[this.#orderField] ?? "") === orderKey(order)) ids.push(id);
      }
      return ids;
    });
  }

  /** By a charge's id or a payment intent's. Undefined if Stripe does not know it. */
  async charge(id: string): Promise<Charge | undefined> {
    const named = id.startsWith("pi_") ? await this.#intent(id) : undefined;
    const chargeId = id.startsWith("pi_") ? (named?.latest_charge as string | null | undefined) : id;
    const charge = chargeId && (await reading([404], () => this.#stripe.charges.retrieve(chargeId).then(genuine)));
    if (!charge) return undefined;
    const intentId = charge.payment_intent as string | null;
    // Metadata that is put on an intent after the payment does not reach its charge.
    const intent = named ?? (intentId && !charge.metadata[this.#orderField] ? await this.#intent(intentId) : undefined);
    // Listed second, so that no refund is in the charge's total without being in the list.
    const refunds = await this.refunds(charge.id);
    const listed = sum(refunds, (refund) => (hasFailed(refund) ? 0 : refund.amount));
    return {
      id: charge.id,
      intent: intent?.id ?? intentId ?? undefined,
      order: charge.metadata[this.#orderField] ?? intent?.metadata[this.#orderField],
      currency: charge.currency.toUpperCase(),
      at: charge.created * 1000,
      paid: charge.status === "succeeded" && charge.captured ? charge.amount_captured : 0,
      refunded: Math.max(charge.amount_refunded, listed),
      disputed: charge.disputed,
      refunds,
    };
  }

  #intent(id: string): Promise<Stripe.PaymentIntent | undefined> {
    return reading([404], () => this.#stripe.paymentIntents.retrieve(id).then(genuine));
  }

  async refunds(charge: string): Promise<StripeRefund[]> {
    const refunds: StripeRefund[] = [];
    await reading([], async () => {
      for await (const refund of this.#stripe.refunds.list({ charge, limit: 100 })) refunds.push(refundFrom(refund));
    });
    return refunds;
  }

  /** Unlike an idempotency key, metadata does not lapse. */
  async refundFor(approval: string, charge: string): Promise<StripeRefund | undefined> {
    return (await this.refunds(charge)).find((refund) => refund.approval === approval);
  }

  /** Returns Stripe's reason if it refuses. Throws if the outcome is unknown, or if trying again may help. */
  async refund(wanted: RefundOrder, idempotencyKey: string): Promise<StripeRefund | { refused: string }> {
    const { payment: charge, amount, reason, order, approval } = wanted;
    const metadata = { countersign_approval: approval, countersign_order: order };
    // Even with no retries, the client sends a request once more if the connection is reset.
    let sent = 0;
    const count = (): void => void sent++;
    this.#stripe.on("request", count);
    try {
      const made = await this.#stripe.refunds.create({ charge, amount, reason, metadata }, { idempotencyKey });
      return refundFrom(genuine(made));
    } catch (error) {
      if (isRefusal(error)) return { refused: error.code ?? `invalid ${error.param ?? "request"}` };
      throw failureOf(error, sent > 1 ? "resent refund" : "refund");
    } finally {
      this.#stripe.off("request", count);
    }
  }
}

/** Undefined if Stripe answers with one of the `absent` statuses. */
async function reading<T>(absent: number[], read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (absent.includes(statusOf(error) ?? 0)) return undefined;
    throw failureOf(error, "read");
  }
}

function refundFrom({ id, amount, created, status, failure_reason, metadata }: Stripe.Refund): StripeRefund {
  return {
    id,
    amount,
    at: created * 1000,
    status: status ?? "pending",
    failure: failure_reason ?? undefined,
    approval: metadata?.countersign_approval,
    order: metadata?.countersign_order,
  };
}
