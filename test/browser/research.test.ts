import { expect, test } from "vitest";
import { openSandbox } from "./sandbox.js";

/** The newest message that is not a card. */
const publication = (messages, text) =>
  messages.getByRole("article").filter({ hasText: text }).filter({ hasNotText: "Requested by" }).last();

test("/research goes from the command to the publication, about a made-up company", async () => {
  const { page, messages, modal, card, type, press, sees, actAs, screenshot } = await openSandbox();
  await page.setViewportSize({ width: 1200, height: 1560 });
  await type("/research AAPL 14");
  await actAs("U0BEN");
  const review = card("Research note: SAMPLE");
  await sees(review, "no unsupported number");
  await press(review, "Revise");
  await modal.getByRole("textbox").fill("say that sales rose 77%");
  await modal.locator("button[type=submit]").click();
  await sees(review, "Not in the data: “77%”");
  await review.getByRole("button", { name: "Approve", exact: true }).waitFor();
  await screenshot("research");
  const shown = await review.innerText();

  await press(review, "Approve");
  const text = await publication(messages, "not investment advice").innerText();
  const note = text.slice(text.indexOf("Example Widgets (SAMPLE)"), text.indexOf("not investment advice"));
  expect(note).toMatch(/A made-up company.*[▁-█]{36}.*Last adjusted close.*Why it matters/s);
  expect([shown.includes(note), text.includes("Not in the data")]).toEqual([true, false]);
});

test("/brief goes from the command, by way of another tone, to the publication", async () => {
  const { messages, modal, card, type, press, sees, actAs, screenshot } = await openSandbox();
  await type("/brief tidal power formal");
  const review = card("Brief: tidal power");
  await sees(review, "The principal findings");
  await press(review, "Try another tone");
  await modal.getByRole("textbox").fill("playful");
  await modal.locator("button[type=submit]").click();
  await sees(review, "Tone: playful");
  await actAs("U0BEN");
  await review.getByRole("button", { name: "Approve", exact: true }).waitFor();
  await screenshot("brief");
  await press(review, "Approve");
  expect(await publication(messages, "Buckle up").innerText()).toMatch(/nothing was searched.*example\.com\/overview/s);
});
