import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { usageLine } from "../../src/cli/subcommands/usage.js";
import { offersOf } from "../../src/runtime/subcommands.js";
import refund from "../../workflows/refund/index.js";
import { listingOf, merge } from "../../workflows/refund/orders/listing.js";
import { standingOf } from "../../workflows/refund/orders/standing.js";
import { DAY, SHEET, shop } from "../refund/support.js";
import { sql } from "../support/database.js";
import { gate } from "../support/runtime.js";

const many = (count, total) => SHEET + Array.from({ length: count }, (_, n) => `ORD-${n},${total},USD,0\n`).join("");

async function storedRows({ database }) {
  return (await sql(database, "SELECT count(*) AS n FROM records WHERE collection = 'refund-orders'"))[0].n;
}

test("importing again updates the orders that it names, keeps the rest, and leaves one record to each", async () => {
  const s = await shop({ orders: `${SHEET}#A-1,10,USD,0\nB-1,20,EUR,5` });
  expect((await s.import(`${SHEET}a-1,15,USD,1\nC-1,500,JPY,0\na-1,15,USD,1`)).text).toContain("Imported 2 orders");
  expect([await s.show("#A-1"), await s.show("b-1"), await storedRows(s)]).toMatchObject([
    { total: 1500, refunded: 100 },
    { id: "B-1", currency: "EUR", total: 2000, refunded: 500 },
    3,
  ]);
});

test.each([
  ["one payment of another provider on two rows", "payment id,item", ["8AB123,Mug", "8AB123,Cup"], 10_000],
  ["two payments of another provider", "payment id", ["8AB123", "8AB124"], 20_000],
  ["a refund in the order's status alone", "payment status,order status", ["paid,refunded"], 0],
  ["a shop's own word for a refund", "status,date paid", ["Refunded (full),2024-03-21"], 0],
  ["a request for a refund", "status,date paid", ["Refund requested,2024-03-21"], 10_000],
  ["another heading for refunds", "Total Refunds", ["60"], 4000],
])("what is left after %s", async (_, headings, rows, refundable) => {
  const orders = [`order id,total,currency,${headings}`, ...rows.map((row) => `A-1,100,USD,${row}`)].join("\n");
  expect(await (await shop({ orders })).show("A-1")).toMatchObject({ refundable });
});

test.each([
  ["status,date paid", "Charged back,2024-03-21", true],
  ["disputed", "N/A", false],
])("whether an order is disputed, with %s: %s", async (headings, cells, disputed) => {
  const s = await shop({ orders: `order id,total,currency,${headings}\nA-1,100,USD,${cells}` });
  expect(Boolean((await s.show("A-1")).payments[0].disputed)).toBe(disputed);
});

test("the help names what `orders show` takes", () => {
  expect(offersOf(refund).map(usageLine)).toContain("orders show ID");
});

test("payments add up wherever they stand, and one listed twice counts once", async () => {
  const s = await shop({
    orders:
      "order id,total,currency,payment id\nORD-1,10,USD,ch_a\nX-1,1,USD,ch_x\nORD-1,20,USD,ch_b\nORD-1,10,USD,ch_a",
  });
  expect(await s.show()).toMatchObject({ total: 3000, payments: [{ id: "ch_a" }, { id: "ch_b" }] });
});

test.each([
  ["a bad cell", "X-1,lots,USD,0", /Row 8002, column "total"/],
  ["another total for an order", "ORD-1,7,USD,0", /Row 8002: row 3 has the same order with another total/],
  ["another currency for an order", "ORD-1,5,EUR,0", /Row 8002: row 3 .* another currency/],
])("%s in the last row imports nothing and leaves nothing behind", async (_, row, cause) => {
  const s = await shop({ orders: `${SHEET}ORD-1,100,USD,0` });
  await expect(s.import(many(8000, 5) + row)).rejects.toThrow(cause);
  expect([(await s.show()).total, await storedRows(s)]).toEqual([10_000, 1]);
});

test("staged rows do not count, and a second import overtakes the first whole", async () => {
  const s = await shop({ orders: `${SHEET}ORD-1,100,USD,0` });
  const pause = gate();
  const { db } = s.app.engine;
  const commit = db.commit.bind(db);
  let batches = 0;
  db.commit = async (statements) => {
    if (statements.length >= 1000 && ++batches === 3) await pause.pass();
    return commit(statements);
  };
  const slow = s.import(many(5000, 5)).catch((error) => error.message);
  await pause.reached;
  expect([await storedRows(s), (await s.show()).total]).toEqual([2001, 10_000]);
  await s.import(`${SHEET}ORD-2,70,USD,0`);
  pause.open();
  expect(await slow).toContain("nothing was taken from this file");
  expect([(await s.show()).total, (await s.show("ORD-2")).total, await storedRows(s)]).toEqual([10_000, 7000, 2]);
});

test("rows in no order are stored in the order of their keys, so that a commit touches few pages", async () => {
  const s = await shop();
  const { db } = s.app.engine;
  const commit = db.commit.bind(db);
  const keys = [];
  db.commit = (statements) => {
    keys.push(...statements.flatMap(({ params }) => (params[0] === "refund-orders" ? params[1] : [])));
    return commit(statements);
  };
  const count = 45_000;
  await s.import(SHEET + Array.from({ length: count }, (_, n) => `É-${(n * 7919) % count},5,USD,0\n`).join(""));
  expect([new Set(keys).size, keys.findIndex((key, at) => key <= keys[at - 1])]).toEqual([count, -1]);
});

describe("after 30 of 100 were refunded here", () => {
  test.each([
    ["a file that lacks it", [0], 3000, false],
    ["a file that has it", [30], 3000, false],
    ["that, then one with more", [30, 45], 4500, false],
    ["that, then an older one again", [30, 0], 3000, false],
    ["a file with a smaller refund", [10], 4000, false],
    ["that, then one with both", [10, 40], 4000, false],
    ["a file that may or may not have it", [50], 8000, true],
    ["a file without refunds", [null], 3000, true],
    ["a file that has it, then one without refunds", [30, null], 3000, true],
  ])("%s", async (_, files, refunded, saysSo) => {
    const s = await shop({ orders: `${SHEET}ORD-1,100,USD,0` });
    await s.refundByHand("30");
    for (const each of files)
      await s.import(each === null ? "order id,total,currency\nORD-1,100,USD" : `${SHEET}ORD-1,100,USD,${each}`);
    expect(await s.show()).toMatchObject({ refunded, refundable: 10_000 - refunded });
    expect(/the lower.* balance holds/.test(s.text(await s.ticket()))).toBe(saysSo);
  });
});

test("a refund that was in the file beforehand is not taken for an equal one made here", async () => {
  const s = await shop({ orders: `${SHEET}ORD-1,100,USD,30` });
  await s.refundByHand("30");
  await s.import(`${SHEET}ORD-1,100,USD,30`);
  expect((await s.show()).refunded).toBe(6000);
});

test("with Stripe, a file adds only what Stripe does not know", async () => {
  const s = await shop({ stripe: true, orders: `${SHEET}ORD-1,100,USD,20` });
  await s.after(DAY);
  await s.approve(await s.ticket(undefined, "30"));
  expect((await s.show()).refunded).toBe(5000);
  await s.import(`${SHEET}ORD-1,100,USD,50`);
  expect((await s.show()).refunded).toBe(5000);
});

test("a refund that went another way is not forgotten when the same total is imported after one at Stripe", async () => {
  const s = await shop({ stripe: true, orders: `${SHEET}ORD-1,100,USD,20` });
  await s.after(DAY);
  await s.approve(await s.ticket(undefined, "30"));
  await s.import(`${SHEET}ORD-1,100,USD,20`);
  expect((await s.show()).refunded).toBe(5000);
});

test("a refund that failed at Stripe and was paid by hand still counts once a file lists it", async () => {
  const s = await shop({ stripe: true, orders: `${SHEET}ORD-1,100,USD,0` });
  s.stripe.statusOfNew = "failed";
  await s.approve(await s.ticket());
  await s.approve();
  await s.click(s.ben, s.card(), "Mark paid");
  await s.import(`${SHEET}ORD-1,100,USD,100`);
  expect(await s.show()).toMatchObject({ refunded: 10_000, refundable: 0 });
});

test("an order that is partly refunded by an unknown amount has no balance", async () => {
  const s = await shop({ orders: "order id,total,currency,status\nORD-1,100,USD,partially refunded" });
  await s.ticket();
  expect((await s.run()).outputs[0].text).toMatch(/Nothing can be refunded.*not how much/s);
});

test("whatever is imported and refunded in turn, nothing is forgotten, and sweeping changes nothing", () => {
  const event = fc.record({ isImport: fc.boolean(), amount: fc.integer({ min: 1, max: 6 }), told: fc.boolean() });
  const property = fc.property(fc.array(event, { maxLength: 12 }), (events) => {
    const row = (refunded, number) =>
      listingOf({ row: 2, orderId: "A", currency: "USD", paid: 100, refunded, isPayment: false }, number);
    const [listings, refunds] = [[row(0, 1)], []];
    let [swept, reported] = [merge(listings), 0];
    for (const { isImport, amount, told } of events) {
      if (isImport) {
        listings.push(row(told ? amount : undefined, listings.length + 1));
        swept = merge([swept, listings.at(-1)]);
        if (told) reported = amount;
      } else refunds.push({ amount, currency: "USD", state: "paid", via: "hand", afterImport: listings.length });
    }
    expect(swept).toEqual(merge(listings));
    const { refunded } = standingOf(
      { id: "A", currency: "USD", booked: swept, charges: [], strays: [], doubts: [] },
      refunds,
    );
    const here = refunds.reduce((total, { amount }) => total + amount, 0);
    expect(refunded).toBeGreaterThanOrEqual(Math.max(here, reported));
    expect(refunded).toBeLessThanOrEqual(here + reported);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

test("a refund on a payment that a later file leaves out still counts", async () => {
  const head = "order id,total,currency,refunded,payment id\n";
  const s = await shop({ orders: `${head}ORD-1,10,USD,10,ch_a\nORD-1,20,USD,0,ch_b` });
  await s.import(`${head}ORD-1,20,USD,0,ch_b`);
  expect(await s.show()).toMatchObject({ refunded: 1000, refundable: 2000 });
});
