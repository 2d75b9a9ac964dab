import { createReadStream } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { dayOf } from "../days.js";
import type { Incident } from "../settings.js";
import { readOrderFile } from "./files/index.js";
import { type ListedOrder, type Listing, listingOf, merge, orderKey } from "./listing.js";

/** The samples are dated as if this were today, so that they never age out of the refund window. */
const TODAY = "2026-03-12";
const INCIDENT = { date: "2026-03-10", summary: "Checkout returned error 500 after taking payment (a sample)." };

export async function sampleOrder(id: string, now: Date): Promise<ListedOrder | undefined> {
  const root = dirname(createRequire(import.meta.url).resolve("countersign/package.json"));
  const found: Listing[] = [];
  for await (const batch of readOrderFile(() => createReadStream(join(root, "data/sample-orders.csv")))) {
    for (const row of batch.filter(({ orderId }) => orderKey(orderId) === orderKey(id)))
      found.push(listingOf({ ...row, placedAt: row.placedAt && moved(row.placedAt, now) }, 0));
  }
  return merge(found);
}

export function sampleIncidents(now: Date): Incident[] {
  return [{ ...INCIDENT, date: moved(INCIDENT.date, now) }];
}

function moved(date: string, now: Date): string {
  return dayOf(Date.parse(date) + now.getTime() - Date.parse(TODAY));
}
