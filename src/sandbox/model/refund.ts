import { z } from "zod";
import type { Answer } from "./completion.js";
import type { ChatRequest } from "./protocol.js";
import { excerpt } from "./wording.js";

/** What the refund workflow's agents are asked. Which of the parts are there tells them apart. */
const Brief = z.object({
  ticket: z.string(),
  claims: z.array(z.object({ text: z.string().optional() })).optional(),
  order: z.unknown().optional(),
  status: z.string().optional(),
  refund: z.string().nullish(),
  feedback: z.string().optional(),
});
type Brief = z.output<typeof Brief>;

const Order = z.object({ payments: z.array(z.object({ id: z.string(), refundable: z.string() })) });
const Records = z.array(z.object({ id: z.string(), text: z.string() }));

const DUPLICATE = /\b(?:duplicate|twice|double)/i;
const ERROR = /\b(?:error|crash|timed? ?out)/i;
const REASONS: [RegExp, string][] = [
  [DUPLICATE, "duplicate charge"],
  [/\b(?:overcharg|wrong (?:amount|price))/i, "wrong amount"],
  [/\b(?:never (?:arrived|came)|not (?:received|arrived)|missing)/i, "not received"],
  [/\b(?:broken|damaged|faulty|defect)/i, "damaged or faulty"],
  [/\b(?:cancel|sent (?:it )?back|returned (?:it|the))/i, "cancelled or returned"],
  [ERROR, "technical problem"],
];
const WANTS_MONEY = /\b(?:refund|money back)/i;
const AMOUNT = /[$€£¥]\s?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*\s?(?:€|[A-Z]{3}\b)/;

/** Keyword rules that stand in for the agents of the refund workflow. Undefined for any other request. */
export function refundAnswer({ messages, tools, response_format: format }: ChatRequest): Answer | undefined {
  const { data: brief } = Brief.safeParse(jsonIn(messages.findLast(({ role }) => role === "user")?.content));
  if (!brief) return undefined;
  if (brief.status) return { text: reply(brief) };
  const wanted = Object.keys((format?.type === "json_schema" && format.json_schema.schema.properties) || {});
  if (wanted.includes("claims")) return { text: JSON.stringify(classification(brief)) };
  if (wanted.includes("recommendation")) return { text: JSON.stringify(advice(brief)) };
  if (!tools || !wanted.includes("findings")) return undefined;

  const results = messages.filter(({ role }) => role === "tool");
  if (results.length === 0) return { toolCalls: tools.map((tool) => ({ name: tool.function.name, arguments: {} })) };
  const records = results.flatMap(({ content }) => Records.safeParse(jsonIn(content)).data ?? []);
  const findings = brief.claims?.map(({ text = "" }, index) => ({ claim: index + 1, ...finding(text, records) }));
  return { text: JSON.stringify({ findings }) };
}

function classification({ ticket }: Brief): object {
  const clauses = ticket.split(/[.!?]\s|,? and |,? but |\n/).filter((clause) => reasonIn(clause));
  return { reason: reasonIn(ticket) ?? "other", claims: clauses.map((clause) => excerpt(clause, 100)) };
}

function finding(claim: string, records: z.output<typeof Records>): { verdict: string; records: string[] } {
  const count = DUPLICATE.test(claim) && records.find(({ text }) => text.startsWith("the order has"));
  if (count) return { verdict: count.text.includes("each of") ? "supported" : "contradicted", records: [count.id] };
  const incident = ERROR.test(claim) && records.find(({ text }) => ERROR.test(text));
  return incident ? { verdict: "supported", records: [incident.id] } : { verdict: "not checked", records: [] };
}

function advice({ ticket, order, feedback }: Brief): object {
  const payments = Order.safeParse(order).data?.payments ?? [];
  const open = payments.filter(({ refundable }) => /[1-9]/.test(refundable));
  const reason = reasonIn(ticket) ?? "technical problem";
  const decline = (recommendation: string): object => ({ refund: false, amount: "", payment: "", recommendation });
  const last = open.at(-1);
  if (!last) return decline("There is nothing to refund. Tell the customer where the order stands.");
  if (reason === "duplicate charge" && open.length < 2)
    return decline("Only one payment stands. Ask the customer for their bank statement.");
  if (reason === "technical problem" && !WANTS_MONEY.test(ticket))
    return decline("The customer asks for no money. Answer the ticket as usual.");
  const why =
    reason === "duplicate charge"
      ? "Refund the later payment: the order was charged twice."
      : "Refund it if you accept the customer's account, which the records do not confirm.";
  const recommendation = feedback ? `${why} Noted: ${excerpt(feedback, 100)}` : why;
  return { refund: true, amount: AMOUNT.exec(ticket)?.[0] ?? last.refundable, payment: last.id, recommendation };
}

function reply({ status, refund }: Brief): string {
  const news =
    status === "no-refund"
      ? "We have looked into it, and have not made a refund."
      : `We are sorry for the trouble. A refund of ${refund} is on its way to you.`;
  return `Hello,\n\nThank you for writing to us. ${news}\n\nKind regards`;
}

function reasonIn(text: string): string | undefined {
  return REASONS.find(([pattern]) => pattern.test(text))?.[1];
}

function jsonIn(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
