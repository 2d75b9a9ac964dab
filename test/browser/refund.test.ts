import { expect, test } from "vitest";
import { COUNTERSIGN, execute } from "../service/support/process.js";
import { tempDir } from "../support/runtime.js";
import { openSandbox } from "./sandbox.js";

test("a duplicate charge goes from /refund to a recorded refund, with no keys", async () => {
  const cwd = tempDir();
  const { page, card, type, press, sees, actAs, screenshot } = await openSandbox({ cwd });
  await page.setViewportSize({ width: 1200, height: 980 });
  await page.getByRole("button", { name: /dismiss|close|hide/i }).click();
  await type("/refund I see a duplicate charge and checkout returned error 500 for order ORD-1001");
  await actAs("U0BEN");
  const review = card("Refund 49.00 USD on ORD-1001");
  await review.getByRole("button", { name: "Approve", exact: true }).waitFor();
  const text = await review.innerText();
  expect(text).toMatch(/Paid: 98.00 USD · Already refunded: 0.00 USD/);
  expect(text).toMatch(/ch_sample1001b .* to be refunded/);
  expect(text).toMatch(/billing: supported. On record: the order has 2 payments.*\s+technical: not checked/);
  expect(text).toMatch(/billing: not checked.\s+technical: supported. On record: incident/);
  expect(text).toMatch(/no money moves by itself.*not AI/s);
  await page.mouse.move(0, 0);
  await screenshot("refund");

  await press(review, "Approve");
  const owed = card("Pay 49.00 USD by hand");
  await sees(owed, "No money moves by itself");
  await press(owed, "Mark paid");
  await sees(owed, "done by");
  await screenshot("refund-paid");

  const cli = async (line) => (await execute([...COUNTERSIGN, ...line.split(" "), "--sandbox"], { cwd })).stdout;
  expect(JSON.parse(await cli("orders show ORD-1001"))).toMatchObject({ currency: "USD", total: 9800, refunded: 4900 });
  await expect
    .poll(() => cli("refund ledger"), { timeout: 20_000 })
    .toContain("49.00,USD,by hand,paid,duplicate charge");
});
