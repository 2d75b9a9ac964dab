import { expect, test } from "vitest";
import { read, sample } from "./read.js";

const columns = (rows, ...names) => rows.map((row) => names.map((name) => row[name]));

test("a plain sheet with payment ids lists payments, in each currency's own units", async () => {
  const rows = await read(sample("sheet"));
  expect(columns(rows, "row", "orderId", "currency", "paid", "refunded", "paymentId", "isPayment")).toEqual([
    [2, "ORD-1001", "USD", 4900, 0, "ch_sample1", true],
    [3, "ORD-1001", "USD", 4900, 0, "ch_sample2", true],
    [4, "ORD-1002", "EUR", 123450, 3450, "pi_sample3", true],
    [5, "ORD-1003", "JPY", 5000, 0, undefined, true],
    [6, "ORD-1004", "KWD", 12340, 0, undefined, true],
    [7, "ORD-1005", "HUF", 0, 0, undefined, true],
  ]);
});

test("the barest sheet claims nothing it does not know", async () => {
  expect(await read("order id,total,currency\nA1,5,isk")).toStrictEqual([
    { row: 2, orderId: "A1", currency: "ISK", paid: 500, isPayment: false },
  ]);
});

test("Shopify's further line items are dropped, and only what was paid counts", async () => {
  expect(columns(await read(sample("shopify")), "row", "orderId", "paid", "refunded", "placedAt", "isPayment")).toEqual(
    [
      [2, "#1001", 123450, 0, "2024-03-09", false],
      [4, "#1002", 6480, 1000, "2024-03-21", false],
      [5, "#1003", 0, 0, "2024-04-01", false],
      [6, "#1004", 3000, 0, "2024-04-02", false],
    ],
  );
});

test("WooCommerce's packed refunds add up, and its two date spellings are both read", async () => {
  const rows = await read(sample("woocommerce"));
  expect(columns(rows, "orderId", "paid", "refunded", "placedAt", "paymentId", "status", "isPayment")).toEqual([
    ["1001", 123450, 750, "2024-03-21", "pi_sample1", "completed", false],
    ["1002", 180, 0, "2024-03-22", undefined, "processing", false],
    ["1003", 0, 0, "2024-04-05", undefined, "on_hold", false],
    ["1004", 2500, 2500, "2024-04-06", undefined, "refunded", false],
  ]);
});

test("WooCommerce's repeated totals are not payments, and say nothing of refunds", async () => {
  const rows = await read(sample("woocommerce-lines"), { currency: "eur" });
  expect(columns(rows, "orderId", "currency", "paid", "refunded", "isPayment")).toEqual([
    ["1001", "EUR", 123450, undefined, false],
    ["1001", "EUR", 123450, undefined, false],
    ["1002", "EUR", 0, undefined, false],
  ]);
});

test("a Stripe payment's order comes from metadata, then the description, then its own id", async () => {
  const rows = await read(sample("stripe"));
  expect(columns(rows, "orderId", "paymentId", "currency", "paid", "refunded", "disputed", "isPayment")).toEqual([
    ["ORD-1001", "ch_sample1", "EUR", 123450, 3450, false, true],
    ["#1002", "ch_sample2", "USD", 1500, 0, true, true],
    ["py_sample3", "py_sample3", "JPY", 5000, 0, false, true],
    ["ORD-1004", "ch_sample4", "USD", 0, 0, false, true],
  ]);
});

test("any of several metadata keys can name the order", async () => {
  const file = "id,Amount,Currency,orderId (metadata),order_id (metadata)\nch_1,5,usd,A1,\nch_2,5,usd,,A2";
  expect(columns(await read(file), "orderId")).toEqual([["A1"], ["A2"]]);
});

test.each([
  ["Shop - Order 1001", "1001"],
  ["Order no. AB-7.", "AB-7"],
  ["Pre-order 2025", "ch_1"],
  ["Order 2 mugs", "ch_1"],
  ["Order 2024-06-07", "ch_1"],
  ["Order sample1@example.com", "ch_1"],
])("the description %j gives the order %s", async (description, orderId) => {
  expect(await read(`id,Amount,Currency,Description\nch_1,5,usd,${description}`)).toMatchObject([{ orderId }]);
});

test("a sheet headed like Stripe's is not taken for a list of payments", async () => {
  expect(await read("id,amount,currency,status\n7,5,USD,processing")).toMatchObject([
    { orderId: "7", paid: 500, isPayment: false },
  ]);
});

test("an uncaptured or unfinished Stripe payment was not paid", async () => {
  const file = "id,Amount,Currency,Captured,Status\nch_1,5,usd,FALSE,Paid\nch_2,5,usd,true,processing";
  expect(columns(await read(file), "paid")).toEqual([[0], [0]]);
});

test("a refund known only from the status is never read as nothing", async () => {
  const file =
    "order id,total,currency,status,refunded\n1,9,USD,Refunded,\n2,9,USD,partially_refunded,0\n3,9,USD,paid,-2";
  expect(columns(await read(file), "refunded", "partlyRefunded")).toEqual([
    [900, undefined],
    [undefined, true],
    [200, undefined],
  ]);
});

test("the date of payment decides a cancelled order and a shop's own status", async () => {
  const rows = await read(
    "order id,total,status,date paid\n1,9,cancelled,2024-01-01\n2,9,cancelled,\n3,9,engraving,2024-01-01\n4,9,quote,",
    { currency: "USD" },
  );
  expect(columns(rows, "paid")).toEqual([[900], [0], [900], [0]]);
});

test.each([
  ["order id,total\n1,€5", undefined, "EUR"],
  ["order id,Total (GBP)\n1,5", "USD", "GBP"],
  ["order id,total\n1,$5", "CAD", "CAD"],
  ["order id,total,currency\n1,5,€", "USD", "EUR"],
  ["order id,total,currency\n1,5,", "USD", "USD"],
])("%j with the option %s is in %s", async (file, option, currency) => {
  expect(await read(file, { currency: option })).toMatchObject([{ currency, paid: 500 }]);
});

test("no customer's details reach a row", async () => {
  for (const name of ["shopify", "woocommerce", "woocommerce-lines", "stripe"]) {
    expect(JSON.stringify(await read(sample(name), { currency: "EUR" }))).not.toMatch(/Sample|@|Ring/);
  }
});
