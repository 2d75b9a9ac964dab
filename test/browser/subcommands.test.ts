import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith } from "../cli/support.js";
import { openSandbox } from "./sandbox.js";

test("a file goes in by direct message, another comes back, and the sample group approves money", async () => {
  const s = await openSandbox({
    cwd: folderWith({
      "workflows/buy.ts": readFileSync(new URL("../../examples/workflows/subcommands.ts", import.meta.url)),
      "countersign.yml": "workflows: { buy: { currency: CHF } }",
    }),
  });
  const go = (name) => s.page.getByRole("navigation").getByRole("link", { name }).last().click();
  await s.sees(s.page.getByRole("note"), /\/buy reviews money.*@finance/);
  await s.actAs("U0DEV");
  await go(/^Countersign/);
  const chooser = s.page.waitForEvent("filechooser");
  await s.press(s.page, "Attach a file");
  await (await chooser).setFiles({ name: "new.csv", mimeType: "text/csv", buffer: Buffer.from("desk,300\nlamp,40\n") });
  await s.screenshot("attach");
  await s.type("prices import");
  await s.sees(s.messages, "Imported 2 prices.");

  await s.type("/buy list --prefix d");
  await s.sees(s.messages, "The prices are in CHF.");
  const download = s.page.waitForEvent("download");
  await s.messages.getByRole("link", { name: /prices.csv/ }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("desk,300\n");
  await s.screenshot("files");

  await s.actAs("U0ANA");
  await go(/general/);
  await s.type("/buy desk");
  await s.sees(s.card("Buy a desk"), "300 CHF");
  await s.actAs("U0DEV");
  await s.press(s.card("Buy a desk"), "Approve");
  await s.sees(s.card("Buy a desk"), "Approved by @Dev Sample");
});
