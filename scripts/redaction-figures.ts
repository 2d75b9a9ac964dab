// Measures redaction on public data sets, which docs/redaction.md names. Usage: npm run redaction-figures -- DIR
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Papa from "papaparse";
import { z } from "zod";
import { redact } from "../workflows/refund/redaction/index.js";

const FILES = ["pii-labelled.json", "banking77-test.csv", "bitext-support-sample.csv", "abcd-refunds.json"] as const;

/** Each label's placeholder, and the share of its spans that must go. */
const TARGETS = [
  ["EMAIL_ADDRESS", "[email]", 0.99],
  ["CREDIT_CARD", "[card]", 0.99],
  ["IBAN_CODE", "[iban]", 0.99],
  ["US_SSN", "[ssn]", 0.99],
  ["IP_ADDRESS", "[ip]", 0.99],
  ["PHONE_NUMBER", "[phone]", 0.95],
] as const;
const PLACEHOLDER = /\[(?:email|phone|card|iban|ssn|ip)\]/g;

const Span = z.object({ entity_type: z.string(), start_position: z.number(), end_position: z.number() });
const Sentences = z.array(z.object({ full_text: z.string(), spans: z.array(Span) }));
const Questions = z.array(z.object({ text: z.string() }));
const Requests = z.array(z.object({ instruction: z.string(), entity_type: z.string() }));
const Chats = z.array(z.object({ order_id: z.string(), customer_turns: z.array(z.string()) }));

// npm runs a script in the package's folder, and says in INIT_CWD where it was typed.
const folder = process.argv[2] && resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
const missing = FILES.filter((file) => !folder || !existsSync(join(folder, file)));
if (!folder || missing.length > 0) {
  console.error(`Usage: npm run redaction-figures -- DIR\nDIR must hold ${missing.join(", ")}.`);
  process.exit(2);
}

const [sentences, questions, requests, chats] = FILES.map((file): unknown => {
  const text = readFileSync(join(folder, file), "utf8");
  return file.endsWith(".json") ? JSON.parse(text) : Papa.parse(text, { header: true, skipEmptyLines: true }).data;
});

/** For each position in a text, the placeholder that took it, found by lining the output up with the input. */
function placeholdersByPosition(text: string): (string | undefined)[] {
  const redacted = redact(text);
  const between = redacted.split(PLACEHOLDER).map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const replaced = new RegExp(`^${between.join("(.+?)")}$`, "ds").exec(text)?.indices;
  if (!replaced) throw new Error(`Redaction changed more than it replaced in: ${text}`);
  const positions = new Array<string | undefined>(text.length).fill(undefined);
  for (const [index, [placeholder]] of [...redacted.matchAll(PLACEHOLDER)].entries()) {
    positions.fill(placeholder, ...(replaced[index + 1] ?? []));
  }
  return positions;
}

function report(name: string, results: boolean[], target?: number): void {
  const passed = results.filter(Boolean).length;
  const share = passed / results.length;
  const missed = target !== undefined && !(share >= target);
  const figures = `${`${passed}/${results.length}`.padStart(10)} ${(share * 100).toFixed(1).padStart(6)}%`;
  console.log(`  ${name.padEnd(36)}${figures}${missed ? `  below ${target * 100}%` : ""}`);
  if (missed) process.exitCode = 1;
}

// What became of each letter and digit of each labelled span.
const spans = Sentences.parse(sentences).flatMap(({ full_text: text, spans }) => {
  const positions = placeholdersByPosition(text);
  return spans.map(({ entity_type: label, start_position: start, end_position: end }) => ({
    label,
    fates: positions.slice(start, end).filter((_, index) => /[\p{L}\p{N}]/u.test(text.charAt(start + index))),
  }));
});

console.log(`${FILES[0]}: spans of which no letter or digit is left`);
for (const [label, , target] of TARGETS) {
  const results = spans.filter((span) => span.label === label).map(({ fates }) => fates.every(Boolean));
  report(label, results, target);
}
const placeholders = new Map<string, string>(TARGETS.map(([label, placeholder]) => [label, placeholder]));
const personal = spans.filter(({ label }) => placeholders.has(label));
const others = spans.filter(({ label }) => !placeholders.has(label));
const isIntact = ({ fates }: (typeof spans)[number]): boolean => !fates.some(Boolean);
report(
  "with the right placeholder",
  personal.map(({ label, fates }) => fates.every((fate) => fate === placeholders.get(label))),
);
report("dates and times intact", others.filter(({ label }) => label === "DATE_TIME").map(isIntact), 1);
report("other spans intact", others.filter(({ label }) => label !== "DATE_TIME").map(isIntact));

const isUnaltered = (text: string): boolean => redact(text) === text;

console.log(FILES[1]);
const messages = Questions.parse(questions).map(({ text }) => text);
report("messages unaltered", messages.map(isUnaltered), 1);

console.log(`${FILES[2]}: messages unaltered`);
const rows = Requests.parse(requests);
for (const entity of ["order_id", "invoice_id", "refund_amount"]) {
  const holding = rows.filter((row) => row.entity_type === entity && /\d/.test(row.instruction));
  report(`with ${entity}`, holding.map((row) => row.instruction).map(isUnaltered), 1);
}
report("all", rows.map((row) => row.instruction).map(isUnaltered), 1);

console.log(FILES[3]);
const orderIds = Chats.parse(chats).flatMap(({ order_id: id, customer_turns: turns }) =>
  turns.filter((turn) => turn.includes(id)).map((turn) => redact(turn).includes(id)),
);
report("order ids intact", orderIds, 1);
