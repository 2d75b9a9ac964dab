import { existsSync, writeFileSync } from "node:fs";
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
  await s.sees(card, "AI score: 86/100");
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
  await s.press(s.page, "Hide the hints");
  await s.screenshot("draft");

  await s.press(card, "Approve");
  await s.sees(card, "Approved by @Ben Sample");
  const published = s.messages.getByRole("article").filter({ hasText: "Monday", hasNotText: "Version" });
  const [, ...lines] = (await published.locator(".blocks").innerText()).split("\n").filter(Boolean);
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines) expect(await card.innerText()).toContain(line);
  expect(await card.getByRole("button", { name: /Approve|Revise|Reject/ }).count()).toBe(0);
  await s.sees(s.replies, "AI summary, not reviewed");
});

test("form → private preview → editor and house rules on the card → published with copies", async () => {
  const cwd = tempDir();
  writeFileSync(
    join(cwd, "countersign.yml"),
    `workflows:
  draft:
    publish: { channel: "#news" }
    bannedPhrases: [risk-free]
    disclaimers: [Terms apply.]
    attach: [docx, pdf]
    folder: published
    webhook: { url: { env: CMS_URL }, secret: { env: CMS_SECRET } }
`,
  );
  const s = await openSandbox({ cwd });
  await s.type("/draft --notes the trial is risk free for 30 days --preview");
  await s.modal.getByLabel("Topic").fill("a rough guide to the new plan");
  await s.screenshot("draft-form");
  await s.press(s.modal, "Start");
  await s.page.getByRole("link", { name: /^Countersign/ }).click();
  const card = s.card("a rough guide");
  await s.sees(card, "Only you can see this");
  await s.press(card, "Send for review");

  await s.actAs("U0BEN");
  await s.page.getByRole("link", { name: "general" }).first().click();
  await s.sees(card, "Banned phrase: “risk-free”");
  await s.sees(card, "which the AI editor rewrote");
  await s.page.setViewportSize({ width: 1360, height: 1200 });
  await s.screenshot("draft-flags");
  await s.press(card, "Edit");
  const text = s.modal.getByLabel("Text");
  await text.fill(`${(await text.inputValue()).replace("risk free", "free")}\n\nTerms apply.`);
  await s.press(s.modal, "Save");
  await s.sees(card, "no banned phrase, no disclaimer missing");
  await s.press(card, "Approve");
  await s.press(card, /repl(y|ies)/);
  await s.sees(s.replies, "no webhook was sent");
  await s.sees(s.replies, "AI summary, not reviewed");
  await s.screenshot("draft-summary");

  await s.page.getByRole("link", { name: "news" }).first().click();
  await s.sees(s.messages, "Terms apply.");
  await s.press(s.messages, /2 replies/);
  await s.sees(s.replies, "a-rough-guide-to-the-new-plan.pdf");
  await s.screenshot("draft-published");
  expect(existsSync(join(cwd, "published"))).toBe(false);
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
  await s.page.getByRole("button", { name: "Cancel run" }).waitFor();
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
