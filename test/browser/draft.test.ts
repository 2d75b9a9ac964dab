import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/runtime.js";
import { openSandbox } from "./sandbox.js";

test("draft → thread feedback → Revise modal → Approve → published", async () => {
  const s = await openSandbox();
  await s.type("/draft our spring launch --audience customers");
  const card = s.card("our spring launch");
  await s.sees(card, "Version 1");
  await s.sees(card, "not AI");
  await s.press(card, "Approve");
  await s.sees(s.messages, "someone else has to approve it");

  await s.actAs("U0BEN");
  await s.press(card, /Reply in thread/);
  await s.type("Make it shorter", "Reply");
  await s.sees(s.replies, "Version 2 is ready");
  await s.press(card, "Revise");
  await s.modal.getByLabel("What should change?").fill("Add that it starts on Monday");
  await s.press(s.modal, "Revise");
  await s.sees(s.replies, "Version 3 is ready");
  await card.getByRole("button", { name: "Approve" }).waitFor();
  await s.screenshot("draft");

  await s.press(card, "Approve");
  await s.sees(card, "Approved by @Ben Sample");
  const published = s.messages.getByRole("article").filter({ hasText: "Monday", hasNotText: "Version" });
  const [, ...lines] = (await published.locator(".blocks").innerText()).split("\n").filter(Boolean);
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines) expect(await card.innerText()).toContain(line);
  expect(await card.getByRole("button", { name: /Approve|Revise|Reject/ }).count()).toBe(0);
});

test("two stages with a quorum, Edit and App Home", async () => {
  const cwd = tempDir();
  writeFileSync(
    join(cwd, "countersign.yml"),
    `workflows:
  draft:
    review:
      stages:
        - { name: Legal, approvers: ["@legal"], quorum: 2 }
        - { name: Brand, approvers: [U0DEV] }
    publish: { channel: "#news" }
`,
  );
  const s = await openSandbox({ cwd });
  await s.type("/draft the new office");
  const card = s.card("the new office");
  await s.actAs("U0BEN");
  await s.press(card, "Approve");
  await s.sees(card, "Legal: 1 of 2");

  await s.actAs("U0CHLOE");
  await s.press(card, "Edit");
  const text = s.modal.getByLabel("Text");
  await text.fill(`${await text.inputValue()}\n\nThe doors open on 3 March.`);
  await s.screenshot("edit");
  await s.press(s.modal, "Save");
  await s.sees(card, "Legal: 0 of 2");
  await s.press(card, "Approve");
  await s.sees(card, "Legal: 1 of 2");
  await s.actAs("U0BEN");
  await s.press(card, "Approve");
  await s.sees(card, "Brand: 0 of 1");
  await s.press(card, /repl(y|ies)/);
  await s.sees(s.replies, "Brand is next");
  await s.screenshot("stages");

  await s.actAs("U0ANA");
  await s.page.getByRole("link", { name: /Home/ }).click();
  await s.page.getByRole("button", { name: "Withdraw" }).waitFor();
  await s.screenshot("home-admin");
  await s.actAs("U0DEV");
  await s.sees(s.page, "Waiting since");
  await s.screenshot("home");
  await s.page.getByRole("link", { name: "Open the card" }).click();
  await s.press(card, "Approve");
  await s.sees(card, "Approved by @Chloe Sample, @Ben Sample, @Dev Sample");
  await s.page.getByRole("link", { name: "news" }).first().click();
  await s.sees(s.messages, "The doors open on 3 March.");
});
