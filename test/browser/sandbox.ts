import { expect, onTestFinished } from "vitest";
import { startSandbox } from "../service/support/sandbox.js";
import { launchChromium } from "./chromium.js";

/** `countersign start`, open in Chromium. Screenshots go to test-results/. */
export async function openSandbox(options = {}) {
  const [{ url }, browser] = await Promise.all([startSandbox(options), launchChromium()]);
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error));
  page.setDefaultTimeout(20_000);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await page.screenshot({ path: "test-results/failure.png" });
    await browser.close();
    expect(crashes).toEqual([]);
  });
  await page.goto(url);

  const messages = page.getByRole("log", { name: "Messages" });
  return {
    page,
    messages,
    replies: page.getByRole("log", { name: "Replies" }),
    modal: page.getByRole("dialog"),
    card: (title) =>
      messages.getByRole("article").filter({ hasText: title }).filter({ hasText: "Requested by" }).last(),
    sees: (within, text) => within.getByText(text).first().waitFor(),
    press: (within, name) => within.getByRole("button", { name, exact: true }).click(),
    actAs: (user) => page.getByLabel("Acting as").selectOption(user),
    screenshot: (name) => page.screenshot({ path: `test-results/${name}.png` }),
    async type(text, name = /^Message/) {
      await page.getByRole("textbox", { name }).fill(text);
      await page.keyboard.press("Enter");
    },
  };
}
