import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { type OrderFileOptions, type OrderRow, readOrderFile } from "../../../workflows/refund/orders/files/index.js";

export function sample(name: string): string {
  return readFileSync(new URL(`samples/${name}.csv`, import.meta.url), "utf8");
}

export async function read(file: string | Uint8Array, options?: OrderFileOptions): Promise<OrderRow[]> {
  const batches = [];
  for await (const batch of readOrderFile(() => Readable.from([Buffer.from(file)]), options)) batches.push(batch);
  return batches.flat();
}
