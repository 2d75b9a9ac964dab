import { createWriteStream } from "node:fs";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { gatherEvidence } from "../../runtime/audit/evidence.js";
import { exportAudit } from "../../runtime/audit/index.js";
import { checkScope, describeScope, rowsIn } from "../../runtime/audit/scope.js";
import { describeVerification } from "../../runtime/audit/verification.js";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { suggest } from "../../workflow/near-miss.js";
import { FLAG, misuse, readArguments, TEXT } from "../arguments.js";
import { visit } from "../runs/visit.js";
import { type Command, print, type Shell } from "../shell.js";
import { csvLines } from "./csv.js";
import { evidencePage } from "./evidence-page.js";
import { readPeriod } from "./period.js";

const FORMATS = ["jsonl", "csv", "html"];
/** A file named for a format that there is not would open as damaged. */
const NAMES_A_FORMAT = /\.(csv|html|xlsx?|ods|pdf|docx?)$/;
const CHUNK_LENGTH = 64 * 1024;

export const exportCommand: Command = async (args, shell) => {
  const { run, seal, output, ...options } = readArguments(args, {
    sandbox: FLAG,
    run: TEXT,
    from: TEXT,
    to: TEXT,
    format: TEXT,
    output: TEXT,
    seal: TEXT,
  });
  const format = options.format?.toLowerCase() ?? NAMES_A_FORMAT.exec(output?.toLowerCase() ?? "")?.[1] ?? "jsonl";
  if (!FORMATS.includes(format)) throw misuse(`There is no format "${format}". ${suggest(format, FORMATS)}`);
  if (format === "html" && run === undefined) throw misuse("An evidence page is of one run: add --run ID.");
  if (format !== "html" && seal !== undefined) throw misuse('--seal is for an evidence page and for "audit verify".');
  const scope = { run, ...readPeriod(options, Date.now()) };

  return visit(shell, options, async (_runtime, { db, clock }) => {
    await checkScope(db, scope);
    if (format === "html" && run !== undefined) {
      const evidence = await gatherEvidence(db, run, seal);
      await send([evidencePage(evidence, clock.now())], output, shell);
      if (!evidence.verification.ok) print(shell.stderr, ...describeVerification(evidence.verification));
      return evidence.verification.ok ? 0 : 1;
    }
    if ((scope.from ?? scope.to) !== undefined) print(shell.stderr, `Exporting ${describeScope(scope)}.`);
    await send(inChunks(format === "csv" ? csvLines(rowsIn(db, scope)) : exportAudit(db, scope)), output, shell);
    return 0;
  });
};

export async function send(
  text: AsyncIterable<string> | string[],
  file: string | undefined,
  shell: Shell,
): Promise<void> {
  try {
    if (file === undefined) await pipeline(text, shell.stdout, { end: false });
    // An earlier export may be the only copy of what it holds, so none is written over.
    else await pipeline(text, createWriteStream(resolve(shell.cwd, file), { flags: "wx", mode: 0o600 }));
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code === "EPIPE") return;
    if (!syscall) throw cause;
    throw new CountersignError("export", `The export cannot be written: ${messageOf(cause)}`, { cause });
  }
}

/** Saves a system call for every line. */
async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = "";
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
