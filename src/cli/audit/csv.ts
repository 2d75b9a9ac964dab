import Papa from "papaparse";
import { reveal } from "../../markdown/invisible.js";
import { SEALED } from "../../runtime/audit/seal.js";
import { type AuditRow, type Facts, toEntry } from "../../store/audit.js";

const COLUMNS = "time,run,seq,kind,actor,request,decision,route,reason,feedback,facts,content,hash";
/** Excel spills a cell of more than 32,767 characters into the next, where the rest could start a formula. */
const CELL_LENGTH = 30_000;
/** Where lists are separated by semicolons, a spreadsheet starts a new cell at each, quoted or not. */
const FORMULA_START = /(?<=^|;)(?=[ "]*[=+\-@＝＋－＠])/g;

/** One line to an entry, for reading in a spreadsheet. Seals mean nothing there, and are left out. */
export async function* csvLines(rows: AsyncIterable<AuditRow>): AsyncGenerator<string> {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  yield `\uFEFF${COLUMNS}\r\n`;
  for await (const row of rows) if (row.kind !== SEALED) yield `${Papa.unparse([cellsOf(row).map(inert)])}\r\n`;
}

function cellsOf(row: AuditRow): unknown[] {
  const { at, run, seq, kind, actor, hash, ...entry } = toEntry(row);
  const { request, decision, route, reason, content: digest, ...facts } = entry.facts;
  const { feedback, salt: _, ...content } = entry.content ?? {};
  const rest = digest !== undefined && !entry.content ? "(erased)" : json(content);
  return [
    new Date(at).toJSON(),
    run,
    seq,
    kind,
    actor,
    request,
    decision,
    route,
    reason,
    feedback,
    json(facts),
    rest,
    hash,
  ];
}

function json(facts: Facts): string {
  return Object.keys(facts).length > 0 ? JSON.stringify(facts) : "";
}

function inert(value: unknown): string {
  const text = reveal(`${value ?? ""}`).replace(/\s+/g, " ");
  const safe = text.replace(FORMULA_START, "'");
  return safe.length > CELL_LENGTH ? `${safe.slice(0, CELL_LENGTH)} [cut]` : safe;
}
