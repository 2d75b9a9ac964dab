import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readOrderFile } from "../../../workflows/refund/orders/files/index.js";
import { read, sample } from "./read.js";

const H = "order id,total,currency";

test.each([
  ["an empty file", "", /is empty/],
  ["a header alone", `${H}\n`, /no orders/],
  ["a workbook", "PK\x03\x04rest", /\.xlsx.*CSV UTF-8/],
  ["another kind of file", '{"orders": []}', /no header/],
  ["no total column", "Orders\norder id,currency\n1,USD", /^Row 2: .*"total"/],
  ["names instead of ids", "Name,Total,Currency\nSample One,5,USD", /^Row 1: .*"order id"/],
  ["two total columns", `${H},Total\n1,5,USD,6`, /^Row 1: Two columns are headed "total"/],
  ["a Stripe export without ids", "Created date (UTC);Amount;Currency\n2024-06-07;5;usd", /^Row 1: .*"id"/],
  ["Stripe's list of refunds", "id,Amount,Currency\nre_0123456789abcdef,5,usd", /^Row 2.*not a payment/],
  ["two exports in one", `${H},refunded,tax\n1,5,USD,0,1\n${H},tax,refunded\n2,9,USD,1,6`, /^Row 3: .*other columns/],
  ["no currency", "order id,total\n1,$5", /^Row 2: .*--currency USD/],
  ["an unknown currency", `${H}\n1,5,XYZ`, /^Row 2, column "currency"/],
  ["a sign of another currency", `${H}\n1,€5,USD`, /^Row 2, column "total": .*in EUR/],
  ["a heading of another currency", "order id,total (EUR),currency\n1,5,USD", /^Row 2.*in EUR/],
  ["a missing total", `${H}\n1,5,USD\nORD 2\n`, /^Row 3, column "total": The total is missing/],
  ["a missing id", "order id,total\n,€5\n2,€5", /^Row 2, column "order id": The order id is missing/],
  ["a negative total", `${H}\n1,-5,USD`, /^Row 2.*negative/],
  ["a fraction of a yen", `${H}\n1,5.50,JPY`, /^Row 2.*too many decimals/],
  ["an amount nothing settles", `${H}\n1,1.500,EUR\n2,80,EUR`, /^Row 2.*1\.500 EUR is ambiguous/],
  ["an amount among both marks", `${H}\n1,"2,50",EUR\n2,2.50,EUR\n3,1.500,EUR`, /^Row 4.*ambiguous/],
  ["a rounded amount", `${H}\n1,1.23E+03,USD`, /^Row 2.*Scientific notation/],
  ["an unquoted decimal comma", "order id,currency,total\n1,EUR,12,50", /^Row 2: The row has 4 cells/],
  ["one that spills into a blank", "order id,currency,total,note\n1,EUR,5,\n2,EUR,12,50,", /^Row 3: The row has 5/],
  ["a row with another delimiter", `${H}\n1,5,USD\nSample One;5;USD`, /^Row 3/],
  ["an id rounded by a spreadsheet", `${H}\n1.23E+12,5,USD`, /^Row 2.*1\.23E\+12.*as text/],
  ["a damaged payment id", `${H},payment id\n1,5,USD,CH_ABC`, /^Row 2, column "payment id"/],
  ["a date nothing settles", `${H},date\n1,5,USD,01/02/2024`, /^Row 2.*01\/02\/2024.*--date-order dmy or mdy/],
  ["a day that does not exist", `${H},date\n1,5,USD,2023-02-29`, /^Row 2.*not a date/],
  ["an unknown status", `${H},status\n1,5,USD,storniert`, /^Row 2, column "status"/],
  ["a part payment of unknown size", `${H},status\n1,5,USD,partially paid`, /^Row 2.*partly paid/],
  ["unreadable packed refunds", `${H},refund_items\n1,5,USD,yes`, /^Row 2, column "refund_items"/],
  ["an unclosed quote", `${H},note\n1,5,USD,\n2,5,USD,"oops\n3,5,USD,\n`, /^Row 3: A quote/],
  ["one that a later quote hides", `${H},note\n1,5,USD,"oops\n2,5,USD,"fine"\n`, /^Row 2: A quote/],
  [
    "a download cut short",
    sample("shopify").slice(0, sample("shopify").lastIndexOf("100.00,2024") + 2),
    /^Row 6.*ends/,
  ],
])("%s is refused with its place and cause", async (_, file, message) => {
  const error = await read(file).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "CountersignError", message: expect.stringMatching(message) });
});

test("a date that contradicts the dateOrder option is refused", async () => {
  await expect(read(`${H},date\n1,5,USD,21/03/2024`, { dateOrder: "mdy" })).rejects.toThrow(/^Row 2.*does not fit/);
});

test("an endless row is refused without being held", async () => {
  function* endless() {
    yield `${H}\n1,5,USD\n2,"`;
    for (;;) yield "x".repeat(10_000);
  }
  const batches = readOrderFile(() => Readable.from(endless()))[Symbol.asyncIterator]();
  await expect(batches.next()).rejects.toThrow(/^Row 3: The row is over a million characters/);
});

test("an address in any column is neither returned nor quoted", async () => {
  const cells = ["1", "5", "USD", "0", "ch_1", "2024-01-01", "paid"];
  for (const index of cells.keys()) {
    const file = `${H},refunded,payment id,date,status\n${cells.with(index, "sample1@example.com")}`;
    expect(await read(file).then(JSON.stringify, (error) => error.message)).not.toContain("example");
  }
});

test("a damaged file gives sound rows or a refusal, never a crash", async () => {
  const files = fc.constantFrom(...["sheet", "shopify", "woocommerce", "stripe"].map(sample));
  const damage = fc.string({ unit: fc.constantFrom(...'",;\n\r\0.-9€ x'), maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(files, fc.nat(900), fc.nat(5), damage, async (file, at, cut, inserted) => {
      const outcome = await read(file.slice(0, at) + inserted + file.slice(at + cut)).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.name).toBe("CountersignError");
      else expect(outcome.every((row) => row.orderId && Number.isSafeInteger(row.paid) && row.paid >= 0)).toBe(true);
    }),
    { seed: 5, numRuns: 300 },
  );
});
