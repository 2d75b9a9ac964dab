import { isAscii } from "node:buffer";
import type { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { getDecoder } from "iconv-lite";
import { detect } from "jschardet";
import { unreadable } from "./errors.js";

const BLOCK_BYTES = 64 * 1024;
const ENCODINGS = ["utf-8", "utf-16", "windows-1252"];

const SAVE_AS_CSV = 'Open it and save it as "CSV UTF-8".';
const NOT_TEXT: [signature: string, cause: string][] = [
  ["PK\x03\x04", `The file is a workbook (.xlsx, .ods, .numbers) or a zip archive, not CSV. ${SAVE_AS_CSV}`],
  ["\xd0\xcf\x11\xe0", `The file is an Excel workbook (.xls), not CSV. ${SAVE_AS_CSV}`],
  ["\x1f\x8b", "The file is compressed with gzip. Unpack it first."],
  ["%PDF", "The file is a PDF. Export the orders as CSV."],
];

/** A file's text in pieces, with "\n" for every kind of line end. */
export async function* readText(bytes: Readable): AsyncGenerator<string> {
  let endedInReturn = false;
  for await (const piece of decode(bytes)) {
    yield piece.slice(endedInReturn && piece.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
    endedInReturn = piece.endsWith("\r");
  }
}

async function* decode(bytes: Readable): AsyncGenerator<string> {
  let decoder: ReturnType<typeof getDecoder> | undefined;
  let isFirst = true;
  for await (const block of blocksOf(bytes)) {
    if (isFirst) refuseBinary(block);
    isFirst = false;
    // ASCII says nothing about the encoding, and the first accent may be a thousand rows down.
    if (!isAscii(block)) decoder ??= getDecoder(detect(block, { detectEncodings: ENCODINGS }).encoding ?? "utf-8");
    yield decoder ? decoder.write(block) : block.toString();
  }
  const rest = decoder?.end();
  if (rest) yield rest;
}

/** Small blocks, whatever the stream's own chunks, with a turn of the event loop after each. */
async function* blocksOf(bytes: Readable): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes) {
    held = Buffer.concat([held, typeof chunk === "string" ? Buffer.from(chunk) : chunk]);
    while (held.length >= BLOCK_BYTES) {
      // Ending on an ASCII byte keeps a UTF-8 character in one piece.
      const size = held.subarray(0, BLOCK_BYTES).findLastIndex((byte) => byte < 0x80) + 1 || BLOCK_BYTES;
      yield held.subarray(0, size);
      held = held.subarray(size);
      await setImmediate();
    }
  }
  if (held.length > 0) yield held;
}

function refuseBinary(head: Buffer): void {
  const [, cause] = NOT_TEXT.find(([signature]) => head.toString("latin1", 0, signature.length) === signature) ?? [];
  if (cause) throw unreadable("not_csv", cause);
}
