import { executor, workflow } from "countersign";
import { z } from "zod";
import { checks } from "./checks.js";
import { ordersImport, ordersShow } from "./orders/commands.js";
import { book, markPaid } from "./paying/by-hand.js";
import { followRefunds } from "./paying/follow.js";
import { ledger } from "./paying/ledger.js";
import { Bounced, reopen } from "./paying/reopen.js";
import { pay } from "./paying/through-stripe.js";
import { redact } from "./redaction/index.js";
import { close, reply, writer } from "./reply.js";
import { isProposal } from "./review/proposal.js";
import { review } from "./review/review.js";
import { revise } from "./review/revise.js";
import { Settings } from "./settings.js";
import { classifier, classify, TicketText } from "./triage/classify.js";
import { lookUp } from "./triage/look-up.js";
import { billing, technical } from "./triage/specialists.js";
import { adviser, synthesise } from "./triage/synthesise.js";

const receive = executor({ id: "receive", input: z.union([TicketText, Bounced]), run: (input) => input });

export default workflow({
  name: "refund",
  description: "Triage a customer's ticket, have a refund approved, and pay it once",
  start: receive,
  agents: [classifier, adviser, writer],
  clean: redact,
  settings: Settings,
  checks,
  subcommands: { ledger, "orders import": ordersImport, "orders show": ordersShow },
  periodic: { every: "15m", run: followRefunds },
})
  .switch(receive)
  .case((input) => typeof input === "string", classify, "a ticket")
  .default(reopen)
  .edge(classify, lookUp)
  .fanOut(lookUp, [billing, technical])
  .fanIn([billing, technical], synthesise, { allow: ["failed", "timed-out"] })
  .switch(synthesise)
  .case(isProposal, review, "a refund")
  .default(reply)
  .edge(reopen, review)
  .edge(review.revised, revise)
  .edge(revise, review)
  .switch(review.approved)
  .case(({ request }) => request.subject.amount === 0, close, "nothing to pay")
  .case(({ request }) => request.subject.via === "stripe", pay, "through Stripe")
  .default(book)
  .switch(pay)
  .case(isProposal, review, "changed")
  .default(reply)
  .switch(book)
  .case(isProposal, review, "changed")
  .default(markPaid)
  .edge(markPaid, reply)
  .edge(close, reply)
  .build();
