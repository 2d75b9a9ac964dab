import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { z } from "zod";
import { parseConfig } from "../dist/src/cli/config.js";
import { withoutLinks } from "../dist/src/review/markdown.js";
import { changeBlocks } from "../dist/src/slack/text/changes.js";
import { literalPages } from "../dist/src/slack/text/literal.js";
import { markdownPages } from "../dist/src/slack/text/markdown.js";
import { piecesOf } from "../dist/src/slack/text/pieces.js";
import { parseReply } from "../dist/src/slack/text/reply.js";
import { CountersignError } from "../dist/src/workflow/errors.js";
import { formOf, jsonSchemaOf, parseCommand, readEntries } from "../dist/src/workflow/form.js";
import { formatted } from "../dist/workflows/draft/format.js";
import { breachesOf } from "../dist/workflows/draft/house-rules.js";
import { findAmounts } from "../dist/workflows/refund/money/index.js";
import { readOrderFile } from "../dist/workflows/refund/orders/files/index.js";
import { redact } from "../dist/workflows/refund/redaction/index.js";
import { mentionsIn } from "../dist/workflows/refund/triage/mentions.js";
import { report } from "./measure.js";

const PIECES = JSON.parse(readFileSync(new URL("../test/limits/pieces.json", import.meta.url), "utf8"));
const SIZES = [2000, 20_000, 200_000];
/** Every pattern is tried at this size, and the slowest at all three. */
const SCREEN = 6000;
const FINALISTS = 6;
/** Ten times the text takes ten times as long if time is linear, and a hundred times if it is quadratic. */
const STEEPEST = 35;
const TOO_SHORT_TO_JUDGE_MS = 150;

const Input = z.object({
  topic: z.string(),
  style: z.string().optional(),
  list: z.array(z.string()).optional(),
  data: z.looseObject({}).optional(),
  days: z.number().optional().meta({ positional: "\\d+" }),
});
const form = formOf(jsonSchemaOf(Input));
const ORDER = { "order id": "A1", total: "1.00", currency: "USD", date: "2024-03-21", status: "paid" };

async function readOrders(file) {
  for await (const _batch of readOrderFile(() => Readable.from([Buffer.from(file)])));
}

function withCell(column, text) {
  const row = Object.values({ ...ORDER, [column]: `"${text.replaceAll('"', '""')}"` });
  return readOrders(`${Object.keys(ORDER)}\n${row}\n`);
}

const PARSERS = {
  "thread reply": ["reply", (text) => parseReply(text, "U0BOT")],
  "Markdown to Slack": ["markdown", markdownPages],
  "Markdown without links": ["markdown", withoutLinks],
  "draft's formatting": ["markdown", formatted],
  "house rules": ["markdown", (text) => breachesOf({ text, rules: { bannedPhrases: ["b"], disclaimers: ["c"] } })],
  "literal text": ["reply", (text) => [literalPages(text), piecesOf(text)]],
  "changes between versions": ["reply", (text) => changeBlocks(text, `b ${text.replaceAll("a", "c")} b`)],
  amounts: ["amount", (text) => findAmounts(text, "USD")],
  redaction: ["personal", redact],
  "ids in a ticket": ["personal", mentionsIn],
  command: ["command", (text) => readEntries(form, parseCommand(form, text), Input)],
  "order file": ["cell", readOrders],
  ...Object.fromEntries(Object.keys(ORDER).map((name) => [`cell: ${name}`, ["cell", (text) => withCell(name, text)]])),
  configuration: ["yaml", (text) => parseConfig("countersign.yml", text)],
};

/** A piece or a pair repeated, and one piece repeated after another. The ending makes a near match fail. */
function patternsOf(kind) {
  const pieces = [...PIECES.common, ...PIECES[kind]];
  return pieces.flatMap((first) =>
    pieces.flatMap((second) => [["", first + second], ...(first === second ? [] : [[first, second]])]),
  );
}

async function cpuMs(parse, [start, unit], size) {
  const text = `${start}${unit.repeat(size / unit.length)}x`;
  const before = process.cpuUsage();
  try {
    await parse(text);
  } catch (error) {
    if (!(error instanceof CountersignError)) throw new Error(JSON.stringify([start, unit, size]), { cause: error });
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function worstOf(kind, parse) {
  const screened = [];
  for (const pattern of patternsOf(kind)) screened.push({ pattern, ms: await cpuMs(parse, pattern, SCREEN) });
  const slowest = (list, count) => list.toSorted((a, b) => b.ms - a.ms).slice(0, count);
  // A collection of garbage can make any pattern slow once.
  const suspects = slowest(screened, 10 * FINALISTS);
  for (const each of suspects) each.ms = Math.min(each.ms, await cpuMs(parse, each.pattern, SCREEN));

  const finalists = [];
  for (const { pattern } of slowest(suspects, FINALISTS)) {
    const times = [];
    for (const size of SIZES) times.push(await cpuMs(parse, pattern, size));
    finalists.push({ pattern, times, ms: times[2] });
    if (isSteep(times)) break;
  }
  return { ...(finalists.find(({ times }) => isSteep(times)) ?? slowest(finalists, 1)[0]), tried: screened.length };
}

function isSteep([, middle, last]) {
  return last > TOO_SHORT_TO_JUDGE_MS && last / middle > STEEPEST;
}

const chosen = Object.entries(PARSERS).filter(([name]) => name.includes(process.argv[2] ?? ""));
const rows = {};
for (const [name, [kind, parse]] of chosen) {
  const { pattern, times, tried } = await worstOf(kind, parse);
  const bySize = Object.fromEntries(SIZES.map((size, index) => [`${size} chars`, times[index]]));
  rows[name] = { patterns: tried, slowest: JSON.stringify(pattern), ...bySize, linear: !isSteep(times) };
  if (isSteep(times)) process.exitCode = 1;
}
report("Milliseconds of CPU for each parser's slowest pattern", rows);
