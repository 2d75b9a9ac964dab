import { CountersignError, type Office } from "countersign";
import { catalogue, IMPORTS, type Imports, importsSoFar, NO_IMPORTS, rowKey, rows } from "./book.js";
import type { OrderRow } from "./files/index.js";
import { type Listing, listingOf, merge } from "./listing.js";
import { sortedByKey } from "./sort.js";

const BATCH = 1000;
export const MOST_ROWS_OF_AN_ORDER = 1000;

type Entry = [key: string, row: Listing];

/**
 * All or nothing: rows are checked, staged in small commits, and made to count by one last write. An import that
 * begins stops any that is under way, so one that crashed leaves no lock behind. Returns the number of orders.
 */
export async function importOrders(
  office: Office,
  batches: AsyncIterable<OrderRow[]>,
  progress: (text: string) => void,
): Promise<number> {
  const imports = office.records(catalogue);
  const { latest: number } = await imports.update(IMPORTS, (all = NO_IMPORTS) => ({ ...all, latest: all.latest + 1 }));
  let [read, staged, orders] = [0, 0, 0];

  async function* entries(): AsyncIterable<Entry[]> {
    for await (const batch of batches) {
      refuseIfOvertaken(await importsSoFar(office), number);
      yield batch.map((row) => listingOf(row, number)).map((listing) => [rowKey(listing), listing]);
      read += batch.length;
      progress(`Read ${read.toLocaleString("en-US")} rows…`);
    }
  }

  async function stage(writes: Entry[]): Promise<void> {
    refuseIfOvertaken(await importsSoFar(office), number);
    await office.records(rows).setMany(writes);
    staged += writes.length;
    progress(`Stored ${staged.toLocaleString("en-US")} of ${read.toLocaleString("en-US")} rows…`);
  }

  try {
    const writes: Entry[] = [];
    // In a file's own order, each row of a commit could land on another page of the database, and rewrite it.
    for await (const order of checkedOrders(sortedByKey(entries()))) {
      orders++;
      if (writes.push(...order) >= BATCH) await stage(writes.splice(0));
    }
    await stage(writes);
    await imports.update(IMPORTS, (all = NO_IMPORTS) => {
      refuseIfOvertaken(all, number);
      return { ...all, finished: { ...all.finished, [number]: office.now().toISOString() } };
    });
    return orders;
  } finally {
    await sweep(office, number);
  }
}

function refuseIfOvertaken({ latest }: Imports, number: number): void {
  if (latest === number) return;
  throw new CountersignError(
    "import_overtaken",
    "Another import began before this one had finished, so nothing was taken from this file. Import it again.",
  );
}

/** The rows of each order in turn. Throws if they contradict each other. */
async function* checkedOrders(sorted: AsyncIterable<Entry>): AsyncIterable<Entry[]> {
  let group: Entry[] = [];
  const checked = (): Entry[] => {
    if (group.length > 1) merged(group);
    return group;
  };
  for await (const entry of sorted) {
    if (group.length > 0 && !continues(group, entry)) {
      yield checked();
      group = [];
    }
    if (group.push(entry) > MOST_ROWS_OF_AN_ORDER) {
      const cause = `this order has more than ${MOST_ROWS_OF_AN_ORDER} rows. Is the right column headed "order id"?`;
      throw new CountersignError("too_many_rows", `Row ${entry[1].payments[0]?.row}: ${cause}`);
    }
  }
  if (group.length > 0) yield checked();
}

/** Deletes what unfinished imports staged, and leaves one record to an order. No order reads differently for it. */
async function sweep(office: Office, number: number): Promise<void> {
  const book = office.records(rows);
  const { finished } = await importsSoFar(office);
  const writes: [string, Listing | undefined][] = [];
  let group: Entry[] = [];
  const compact = (): void => {
    if (group.length > 1)
      writes.push(
        ...group.map(([key], at): (typeof writes)[0] => [key, at + 1 < group.length ? undefined : merged(group)]),
      );
    group = [];
  };
  for await (const entry of book.list()) {
    const [key, row] = entry;
    // What is newer belongs to the import that overtook this one.
    if (row.import > number) continue;
    if (!continues(group, entry)) compact();
    if (finished[row.import]) group.push(entry);
    else writes.push([key, undefined]);
    if (writes.length >= BATCH) await book.setMany(writes.splice(0));
  }
  compact();
  await book.setMany(writes);
}

function continues([first]: Entry[], [key]: Entry): boolean {
  return first?.[0].startsWith(key.slice(0, key.indexOf("\t") + 1)) ?? false;
}

function merged(group: Entry[]): Listing | undefined {
  return merge(group.map(([, row]) => row));
}
