import { type Office, records } from "countersign";
import { z } from "zod";
import { orderKey } from "../orders/listing.js";

const Refund = z.object({
  /** The id of the approved request. An approval has one refund at most. */
  approval: z.string(),
  run: z.string(),
  order: z.string(),
  payment: z.string(),
  amount: z.int().positive(),
  currency: z.string(),
  reason: z.string(),
  via: z.enum(["stripe", "hand"]),
  /** Through Stripe: reserved, pending, then paid or failed. By hand: owed, then paid. Either can be released. */
  state: z.enum(["reserved", "pending", "owed", "paid", "failed", "released"]),
  /** The import that the order was last in when this was approved. Only a later one can include it. */
  afterImport: z.int(),
  approvedBy: z.string(),
  approvedAt: z.string(),
  /** When it was last reserved, which through Stripe is just before it is sent. */
  reservedAt: z.number().optional(),
  stripeId: z.string().optional(),
  paidBy: z.string().optional(),
  paidAt: z.string().optional(),
});
export type Refund = z.output<typeof Refund>;

const Account = z.object({
  refunds: z.array(Refund),
  /** Runs that have asked about the order. Some may have ended since. */
  runs: z.array(z.string()),
});
type Account = z.output<typeof Account>;

export const NO_ACCOUNT: Account = { refunds: [], runs: [] };

/** One record to an order, which no import touches. Updating it is how runs compete for the order's balance. */
export const accounts = records({ name: "refund-accounts", schema: Account });

/** By approval, the refunds whose fate can still change. */
export const watched = records({
  name: "refund-watched",
  schema: z.object({ order: z.string(), run: z.string(), due: z.number() }),
});

/** By approval, the order of each refund that failed after its run had ended, and the run that took it up. */
export const bounced = records({
  name: "refund-bounced",
  schema: z.object({ order: z.string(), why: z.string(), run: z.string().optional() }),
});

/** Whether a refund takes from its order's balance. */
export function counts({ state }: Refund): boolean {
  return state !== "failed" && state !== "released";
}

export async function accountOf(office: Office, order: string): Promise<Account> {
  return (await office.records(accounts).get(orderKey(order))) ?? NO_ACCOUNT;
}

export async function refundOf(office: Office, order: string, approval: string): Promise<Refund | undefined> {
  return (await accountOf(office, order)).refunds.find((refund) => refund.approval === approval);
}

/** With `from`, only if the refund is still in that state. */
export async function amend(
  office: Office,
  order: string,
  approval: string,
  changes: Partial<Refund>,
  from?: Refund["state"],
): Promise<void> {
  const isMeant = (refund: Refund): boolean => refund.approval === approval && refund.state === (from ?? refund.state);
  await office.records(accounts).update(orderKey(order), (account = NO_ACCOUNT) => ({
    ...account,
    refunds: account.refunds.map((refund) => (isMeant(refund) ? { ...refund, ...changes } : refund)),
  }));
}

/** Notes that this run is about the order, and returns the others that still are and have not been approved. */
export async function joinOpenRuns(office: Office, order: string, runId: string): Promise<string[]> {
  const ended = new Set<string>();
  for (const run of (await accountOf(office, order)).runs) if (!(await office.isOpen(run))) ended.add(run);
  const { runs, refunds } = await office.records(accounts).update(orderKey(order), (account = NO_ACCOUNT) => ({
    ...account,
    runs: [...new Set([...account.runs, runId])].filter((run) => !ended.has(run)),
  }));
  return runs.filter((run) => run !== runId && !refunds.some((refund) => refund.run === run && counts(refund)));
}
