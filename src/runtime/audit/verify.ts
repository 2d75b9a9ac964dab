import { type AuditRow, WORKSPACE, wholeChain } from "../../store/audit.js";
import { chainEnds } from "../../store/chains.js";
import type { Database } from "../../store/database.js";
import { CountersignError } from "../../workflow/errors.js";
import { Checker } from "./checker.js";
import { ExportDigest, type ExportEnd, readLine } from "./export-format.js";
import { rowsIn } from "./scope.js";
import { readSeal } from "./seal.js";
import { Breach, unlessBreached, type Verification } from "./verification.js";

const NO_SEALS = "holds no seals to compare with the given one. An export of one run has none: export a period instead";

/** `seal` is a token from `sealRuns` that was kept where the database's owner cannot change it. */
export function verifyDatabase(db: Database, seal?: string): Promise<Verification> {
  return unlessBreached(async () => {
    const checker = checkerFor(seal);
    for await (const row of rowsIn(db, {})) checker.add(row);
    const tally = checker.finish({});
    await checkEnds(db);
    return { scope: {}, ...tally };
  });
}

/** Also returns the run's entries, so that those shown are the very ones that were checked. */
export async function verifyRun(
  db: Database,
  run: string,
  seal?: string,
): Promise<{ rows: AuditRow[]; verification: Verification }> {
  const checker = checkerFor(seal, run);
  // The seals are read first, for the reason given at `rowsIn`.
  const seals = await wholeChain(db, WORKSPACE);
  const rows = await wholeChain(db, run);
  const verification = await unlessBreached(async () => {
    for (const row of seals.concat(rows)) checker.add(row);
    const tally = checker.finish({ run });
    await checkEnds(db, run);
    return { scope: { run }, ...tally };
  });
  return { rows, verification };
}

/** Checks the lines of a JSON Lines export, with no database. */
export function verifyExport(lines: AsyncIterable<string> | Iterable<string>, seal?: string): Promise<Verification> {
  return unlessBreached(async () => {
    const checker = checkerFor(seal);
    const digest = new ExportDigest();
    let end: (ExportEnd & { line: number }) | undefined;
    let line = 0;
    let isFirst = true;
    for await (const raw of lines) {
      line++;
      // Trimming also removes a byte order mark and a carriage return.
      const text = raw.trim();
      if (text === "") continue;
      if (end) throw new Breach({ line }, "comes after the export's closing line");
      const parsed = readLine(text);
      if (isFirst && !parsed) refuseOtherFormats(text);
      if (!parsed) throw new Breach({ line }, "is not a well-formed entry");
      if ("scope" in parsed) end = { ...parsed, line };
      else {
        if (isFirst && seal !== undefined && parsed.run !== WORKSPACE) throw new Breach({}, NO_SEALS);
        checker.add({ ...parsed, line });
        digest.add(parsed);
      }
      isFirst = false;
    }
    if (isFirst) throw new Breach({}, "is empty");
    // A sealed run that is missing says more than the closing line can, so it is looked for first.
    const tally = checker.finish(end?.scope ?? { from: Infinity });
    if (!end) throw new Breach({}, `is cut off after line ${line}: its closing line is missing`);
    if (end.digest !== digest.finish(end.scope)) {
      throw new Breach(end, "closes other entries than those above it: some were removed, added or moved");
    }
    return { scope: end.scope, ...tally };
  });
}

function checkerFor(seal?: string, only?: string): Checker {
  return new Checker(seal === undefined ? undefined : readSeal(seal), only);
}

/** Each run's row records its head, which shows a cut even in what has not been sealed yet. */
async function checkEnds(db: Database, only?: string): Promise<void> {
  for await (const { run, seq, hash, lastSeq, lastHash } of chainEnds(db, only)) {
    const last = lastSeq ?? 0;
    if (last < seq) throw new Breach({ run, seq: last + 1 }, `is missing: the run has recorded ${seq} entries`);
    if (last > seq) throw new Breach({ run, seq: seq + 1 }, `was added: the run has recorded ${seq} entries`);
    if (lastHash !== hash) throw new Breach({ run, seq }, "is not the one that the run recorded as its last");
  }
}

function refuseOtherFormats(firstLine: string): void {
  const refuse = (problem: string): never => {
    throw new CountersignError("not-an-export", problem);
  };
  const advice = "Only a JSON Lines export, the default format, can be verified.";
  if (firstLine.startsWith("SQLite format")) refuse("This is a database. To verify it, name it in DATABASE_URL.");
  if (/^\W*time\W+run\W+seq\b/.test(firstLine)) refuse(`This is a CSV export, which is for reading. ${advice}`);
  if (firstLine.startsWith("<")) refuse(`This is an HTML page, which is for reading. ${advice}`);
  if (firstLine.includes("\0")) refuse("This is not UTF-8 text. Save it again as UTF-8, or export with --output.");
}
