import { Readable } from "node:stream";
import fc from "fast-check";
import { encode } from "iconv-lite";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { readOrderFile } from "../../../workflows/refund/orders/files/index.js";
import { read, sample } from "./read.js";

const HEADER = "order id;total;currency";
const withoutRows = (rows) => rows.map(({ row: _, ...rest }) => rest);

describe.each(["sheet", "shopify", "woocommerce", "woocommerce-lines", "stripe"])("the %s sample", (name) => {
  test("reads the same however it is saved", async () => {
    const [header, ...body] = Papa.parse(sample(name).trim()).data;
    const clean = await read(sample(name), { currency: "EUR" });
    const ways = fc.record({
      delimiter: fc.constantFrom(",", ";", "\t"),
      newline: fc.constantFrom("\n", "\r\n", "\r"),
      quotes: fc.boolean(),
      encoding: fc.constantFrom("utf-8", "utf-16le", "windows-1252"),
      addBOM: fc.boolean(),
      sepLine: fc.boolean(),
      shout: fc.boolean(),
      decimalComma: fc.boolean(),
      above: fc.constantFrom([], [["Orders; March, 2024"], [""]]),
      below: fc.constantFrom([], [header.map(() => ""), ["Total", "99.00"], ["Exported on 2024-05-01"]]),
    });
    await fc.assert(
      fc.asyncProperty(ways, async (way) => {
        const respell = (cell) => (way.decimalComma && /^\d+\.\d+$/.test(cell) ? cell.replace(".", ",") : cell);
        const headings = header.map((cell) => (way.shout ? ` ${cell.toUpperCase().replaceAll("_", " ")} ` : cell));
        const rows = [...way.above, headings, ...body.map((cells) => cells.map(respell)), ...way.below];
        const { delimiter, newline, quotes, encoding } = way;
        const text =
          (way.sepLine ? `sep=${delimiter}${newline}` : "") + Papa.unparse(rows, { delimiter, newline, quotes });
        const file = encode(text, encoding, { addBOM: way.addBOM || encoding.startsWith("utf-16") });
        expect(await read(file, { currency: "EUR" })).toEqual(
          clean.map((order) => ({ ...order, row: order.row + way.above.length })),
        );
      }),
      { seed: 5, numRuns: 40 },
    );
  });

  test("reads the same sorted backwards", async () => {
    const [header, ...body] = Papa.parse(sample(name).trim()).data;
    const sorted = await read(Papa.unparse([header, ...body.reverse()]), { currency: "EUR" });
    expect(withoutRows(sorted).reverse()).toEqual(withoutRows(await read(sample(name), { currency: "EUR" })));
  });
});

test.each(["utf-8", "windows-1252"])("a euro sign far down a %s file is read, wherever it falls", async (encoding) => {
  for (let padding = 65_480; padding < 65_500; padding++) {
    const file = encode(
      `${HEADER};note\r\n1;5;EUR;${"x".repeat(padding)}\r\n2;5 €;EUR;\r\nÄ3;1\u00a0234,50 €;EUR;\r\n`,
      encoding,
    );
    expect(await read(file)).toMatchObject([
      { row: 2 },
      { row: 3, paid: 500 },
      { row: 4, orderId: "Ä3", paid: 123450 },
    ]);
  }
});

test("a later row settles what an earlier one leaves open", async () => {
  const filler = "2;5;EUR;\n".repeat(10_000);
  const [german] = await read(`${HEADER};date\n1;1.500;EUR;01/02/2024\n${filler}3;9,90;EUR;13/02/2024`);
  const [american] = await read(`${HEADER};date\n1;1.500;EUR;01/02/2024\n${filler}3;9.90;EUR;02/13/2024`);
  expect(german).toMatchObject({ paid: 150000, placedAt: "2024-02-01" });
  expect(american).toMatchObject({ paid: 150, placedAt: "2024-01-02" });
});

test.each([
  "2024-03-09T23:30:00-05:00",
  "2024/3/9",
  "20240309",
  "09.03.2024 17:30",
  "9-Mar-24",
  "Sat, 9 Mar 2024",
  "March 9, 2024 5:30 PM",
  "45360,73",
])("the date %s is 9 March", async (date) => {
  expect(await read(`${HEADER};date\n1;5;EUR;${date}`)).toMatchObject([{ placedAt: "2024-03-09" }]);
});

test("the dateOrder option settles what no row does", async () => {
  const file = `${HEADER};date\n1;5;EUR;3/9/24 17:30`;
  expect(await read(file, { dateOrder: "mdy" })).toMatchObject([{ placedAt: "2024-03-09" }]);
  expect(await read(file, { dateOrder: "dmy" })).toMatchObject([{ placedAt: "2024-09-03" }]);
});

test("ids come out of a spreadsheet's wrappings and number formats", async () => {
  const rows = await read(`${HEADER}\n'007;5;EUR\n="008";5;EUR\n1001.0;5;EUR\n1,002;5;EUR\n12E45;5;EUR`);
  expect(rows.map(({ orderId }) => orderId)).toEqual(["007", "008", "1001", "1002", "12E45"]);
});

test("totals, repeated headers and an inch mark do not disturb the orders", async () => {
  const header = "shop;order id;total;item";
  const rows = await read(`${header}\nA;1;5;5" disk\nA;1;;cable\n${header}\nB;2;6;3" disk\nTotal;3;11;\n;;11;`, {
    currency: "EUR",
  });
  expect(rows).toMatchObject([{ orderId: "1" }, { orderId: "2", row: 5 }]);
});

test("a row that stops short says nothing about refunds", async () => {
  const rows = await read(`${HEADER};refunded\n1;5;EUR; - € \n2;5;EUR`);
  expect(rows.map(({ refunded }) => refunded)).toEqual([0, undefined]);
});

test("a large file given as one chunk comes in batches, with the event loop turning between them", async () => {
  const file = Buffer.from(`${HEADER}\n${"ORD-1;5,00;EUR\n".repeat(30_000)}`);
  const sizes = [];
  let turned = true;
  for await (const batch of readOrderFile(() => Readable.from([file]))) {
    expect(turned).toBe(true);
    sizes.push(batch.length);
    turned = false;
    setImmediate(() => {
      turned = true;
    });
  }
  expect(Math.max(...sizes)).toBeLessThan(5000);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(30_000);
});

test("stopping early closes the file", async () => {
  const opened = [];
  const open = () => opened[opened.push(Readable.from([HEADER, ...Array(100).fill("\n1;5;EUR".repeat(500))])) - 1];
  for await (const _ of readOrderFile(open)) break;
  expect(opened.map((stream) => stream.destroyed)).toEqual([true, true]);
});
