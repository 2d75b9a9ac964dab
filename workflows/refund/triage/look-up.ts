import { escapeMarkdown, executor, type Office, question } from "countersign";
import { z } from "zod";
import { quoted } from "../markdown.js";
import { ordersPaidWith } from "../orders/book.js";
import { orderKey } from "../orders/listing.js";
import type { Order } from "../orders/order.js";
import { readSources, type Sources } from "../orders/sources.js";
import { standingOf } from "../orders/standing.js";
import { accountOf } from "../paying/accounts.js";
import { type Charge, stripeFor } from "../paying/stripe.js";
import { CASE, type Case, Ticket } from "./case.js";
import { type Mentions, mentionsIn, mentionsInAnswer } from "./mentions.js";

/** Each can cost requests to Stripe. */
const MOST_IDS = 12;

type Search = { order: Order } | { problem: string };

const whichOrder = question({
  name: "which-order",
  answer: z.object({ order: z.string().trim().min(1).max(200).describe("An order id, a Stripe payment id, or: none") }),
});

/** Code finds the order, never a model: a ticket cannot talk its way to someone else's. */
export const lookUp = executor({
  id: "look-up",
  input: Ticket,
  async run(ticket, ctx): Promise<Case> {
    const opened = (found: Pick<Case, "order" | "named">): Case => {
      ctx.state.set(CASE, { ...ticket, ...found });
      return { ...ticket, ...found };
    };
    let mentions = mentionsIn(ticket.ticket);
    for (let round = 1; ; round++) {
      const found = await ctx.remember(`search ${round}`, () => search(ctx, mentions));
      if ("order" in found) return opened({ order: found.order, named: mentions.payments });
      const { value } = await ctx.ask(whichOrder, {
        title: "Which order is this ticket about?",
        body: [
          `${escapeMarkdown(found.problem)} Reply in the thread with the order's id, or with \`none\`.`,
          `> ${quoted(ticket.ticket, 300)}`,
        ].join("\n\n"),
      });
      if (/^[\W_]*none[\W_]*$/i.test(value.order)) return opened({ named: [] });
      mentions = mentionsInAnswer(value.order);
    }
  },
});

async function search(office: Office, { stated, possible, payments }: Mentions): Promise<Search> {
  const names = [...stated, ...possible, ...payments];
  if (names.length === 0) return { problem: "The ticket names no order." };
  if (names.length > MOST_IDS) return { problem: "The ticket has too many ids to tell which is the order." };

  const stripe = await stripeFor(office);
  const charges = (await Promise.all(payments.map((id) => stripe?.charge(id)))).flatMap((charge) => charge ?? []);
  const owners = await ownersOf(office, payments, charges);
  const found = new Map<string, Sources>();
  // A Stripe export without an order column lists each payment as an order.
  for (const name of new Set([...stated, ...possible, ...(owners.length > 0 ? owners : payments)])) {
    const sources = await readSources(office, name, owners.includes(name) ? payments : []);
    if (sources) found.set(orderKey(sources.id), sources);
  }
  const ids = found.size > 0 ? [...found.values()].map(({ id }) => id) : [...new Set(charges.map(({ id }) => id))];
  // The one id that is on record need not be the one that was meant.
  const meant = [...stated, ...possible.filter((name) => /^ord\W?\d+$/i.test(name))];
  const unknown = found.size > 0 ? meant.filter((name) => !found.has(orderKey(name))) : [];
  if (ids.length + unknown.length > 1) return { problem: `It could be ${[...ids, ...unknown].join(" or ")}.` };

  const [id] = ids;
  const sources = id && (payments.length > 0 ? await readSources(office, id, payments) : found.get(orderKey(id)));
  if (!sources) return { problem: `No order is on record as ${(stated.length > 0 ? stated : names).join(" or ")}.` };
  return { order: standingOf(sources, (await accountOf(office, sources.id)).refunds) };
}

/** The orders that payments belong to. Taken for an order of its own, a payment would escape its order's refunds. */
async function ownersOf(office: Office, payments: string[], charges: Charge[]): Promise<string[]> {
  const untagged = charges.filter(({ order }) => order === undefined);
  const unread = payments.filter((named) => !charges.some(({ id, intent }) => named === id || named === intent));
  const ids = [...unread, ...untagged.flatMap(({ id, intent }) => (intent ? [id, intent] : id))];
  const imported = await ordersPaidWith(office, ids);
  const refundedAs = untagged.flatMap(({ id, refunds }) =>
    refunds.flatMap(({ order = id }) => (order === id ? [] : order)),
  );
  return [...charges.flatMap(({ order }) => order ?? []), ...(imported.length > 0 ? imported : refundedAs.slice(0, 1))];
}
