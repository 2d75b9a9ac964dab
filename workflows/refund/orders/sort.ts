import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RUN = 20_000;
const PAGE = 200;
const PAGES_AT_ONCE = 25;

type Entry<T> = [key: string, value: T];
type Page = { key: string; position: number; length: number };

/** Sorts more entries than memory holds, through a temporary file. All are read before the first is given. */
export async function* sortedByKey<T>(batches: AsyncIterable<Entry<T>[]>): AsyncIterable<Entry<T>> {
  const path = join(tmpdir(), `countersign-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  try {
    // Without a name, it is gone however the process ends.
    await unlink(path);
    const pages = await writeRuns(file, batches);
    pages.sort((a, b) => compare(a.key, b.key));

    // Pages are read in the order of their first keys, so whatever lies before the next page is in its final place.
    const pool: Entry<T>[] = [];
    for (let at = 0; at < pages.length; at += PAGES_AT_ONCE) {
      for (const { position, length } of pages.slice(at, at + PAGES_AT_ONCE)) {
        const { buffer } = await file.read({ buffer: Buffer.alloc(length), position });
        pool.push(...(JSON.parse(buffer.toString()) as Entry<T>[]));
      }
      const next = pages[at + PAGES_AT_ONCE];
      pool.sort(byKey);
      yield* pool.splice(0, pool.findLastIndex(([key]) => !next || key < next.key) + 1);
    }
  } finally {
    await file.close();
  }
}

async function writeRuns<T>(file: FileHandle, batches: AsyncIterable<Entry<T>[]>): Promise<Page[]> {
  const pages: Page[] = [];
  let position = 0;
  async function write(run: Entry<T>[]): Promise<void> {
    run.sort(byKey);
    for (let at = 0; at < run.length; at += PAGE) {
      const bytes = Buffer.from(JSON.stringify(run.slice(at, at + PAGE)));
      await file.appendFile(bytes);
      pages.push({ key: (run[at] as Entry<T>)[0], position, length: bytes.length });
      position += bytes.length;
    }
  }
  const run: Entry<T>[] = [];
  for await (const batch of batches) for (const entry of batch) if (run.push(entry) === RUN) await write(run.splice(0));
  await write(run);
  return pages;
}

function byKey<T>([a]: Entry<T>, [b]: Entry<T>): number {
  return compare(a, b);
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
