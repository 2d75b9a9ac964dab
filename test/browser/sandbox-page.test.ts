import { once } from "node:events";
import express from "express";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sandboxPage } from "../../src/sandbox/sandbox-page.js";
import { actions, bolt, button, input, modal, option, plain, richText, section, standIn } from "../sandbox/harness.js";
import { gate } from "../support/runtime.js";
import { launchChromium } from "./chromium.js";

let browser: Awaited<ReturnType<typeof launchChromium>>;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function openSandbox(viewport = { width: 1280, height: 800 }) {
  const world = await standIn({ rateLimits: false });
  const app = await bolt(world.slack);
  const server = express()
    .use(sandboxPage({ slack: world.slack }))
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  const page = await browser.newPage({ viewport });
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error));
  page.setDefaultTimeout(10_000);
  onTestFinished(async () => {
    await page.close();
    server.close().closeAllConnections();
    expect(crashes).toEqual([]);
  });
  await page.goto(`http://127.0.0.1:${server.address().port}`);
  const type = async (text, name = /^Message/) => {
    await page.getByRole("textbox", { name }).fill(text);
    await page.keyboard.press("Enter");
  };
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  return { ...world, app, server, page, type, press };
}

test("a command is completed by keyboard, and its note is seen by its sender alone", async () => {
  const { app, page, type } = await openSandbox();
  app.command("/draft", ({ ack, command }) => ack(`Writing about ${command.text}`));
  await type("/dr");
  await page.keyboard.type("tea for @be");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const note = page.getByRole("article").filter({ hasText: "Only visible to you" });
  expect(await note.innerText()).toContain("Writing about tea for @Ben Sample");
  expect(await page.getByRole("link", { name: "review" }).count()).toBe(0);
  await page.getByLabel("Acting as").selectOption("U0BEN");
  await page.getByRole("link", { name: "review" }).waitFor();
  expect(await note.count()).toBe(0);
});

test("until another person's screen has come, there is no link that would switch back", async () => {
  const { page } = await openSandbox();
  const links = page.getByRole("navigation").getByRole("link");
  await links.first().waitFor();
  const screen = gate();
  await page.route(/sandbox\/screen/, (route) => screen.pass().then(() => route.continue()));
  await page.getByLabel("Acting as").selectOption("U0BEN");
  await screen.reached;
  expect(await links.count()).toBe(0);
  screen.open();
  expect(await links.first().getAttribute("href")).toContain("U0BEN");
});

test("a confirmed click is for the version that was on the screen when it was made", async () => {
  const { app, page, post, client, press } = await openSandbox();
  const confirm = { title: plain("Sure?"), text: plain("It goes out."), confirm: plain("Yes"), deny: plain("No") };
  const blocks = (value) => [section(`Version ${value}`), actions(button("Approve", { value, confirm }))];
  const clicked = [];
  app.action("approve", async ({ ack, action }) => {
    clicked.push(action.value);
    await ack();
  });
  const { channel, ts } = await post({ blocks: blocks("1") });
  await press("Approve");
  await press("No");
  await press("Approve");
  await client.chat.update({ channel, ts, text: "Card", blocks: blocks("2") });
  await page.getByText("Version 2").waitFor();
  await press("Yes");
  await expect.poll(() => clicked).toEqual(["1"]);
});

test("a modal shows Slack's errors and the app's, then submits what was entered", async () => {
  const { app, page, type, press } = await openSandbox();
  const view = modal(
    input("Reason", { type: "plain_text_input", multiline: true }),
    input("Tone", { type: "static_select", options: [option("warm"), option("dry")] }),
    input("Extras", { type: "checkboxes", options: [option("emoji"), option("links")] }),
  );
  app.command("/draft", async ({ ack, client, command }) => {
    await ack();
    await client.views.open({ trigger_id: command.trigger_id, view });
  });
  let values: unknown;
  app.view("form", ({ ack, view }) => {
    values = view.state.values;
    return ack(values.reason.it.value === "no" ? { response_action: "errors", errors: { reason: "Say more" } } : {});
  });
  await type("/draft");
  const dialog = page.getByRole("dialog", { name: "Form" });
  await dialog.getByLabel("Tone").selectOption("DRY");
  await dialog.getByLabel("LINKS").check();
  await dialog.getByRole("button", { name: "Send" }).click();
  await dialog.getByText("Please complete this required field.").waitFor();
  await dialog.getByLabel("Reason").fill("no");
  await dialog.getByRole("button", { name: "Send" }).click();
  await dialog.getByText("Say more").waitFor();
  await dialog.getByLabel("Reason").fill("Too long");
  await dialog.getByRole("button", { name: "Send" }).click();
  await dialog.waitFor({ state: "detached" });
  expect(values).toMatchObject({
    reason: { it: { value: "Too long" } },
    tone: { it: { selected_option: option("dry") } },
    extras: { it: { selected_options: [option("links")] } },
  });
  await type("/draft");
  await press("Cancel");
  await dialog.waitFor({ state: "detached" });
});

test("text never becomes HTML, and only web and mail addresses become links", async () => {
  const { page, post, type } = await openSandbox();
  const html = "<img src=x onerror=alert(1)>";
  await type(html);
  await post({
    blocks: [
      richText({ type: "text", text: html }, { type: "link", url: "javascript:alert(1)", text: "one" }),
      section("<javascript:alert(1)|two> <https://example.com|three>"),
    ],
  });
  const log = page.getByRole("log");
  await expect.poll(() => log.getByText(html).count()).toBe(2);
  expect(await log.getByRole("link").allInnerTexts()).toEqual(["three"]);
  expect(await log.locator("img:not(.avatar)").count()).toBe(0);
});

test("on a phone, someone invites the app and replies in a thread", async () => {
  const { page, post, slack, type, press } = await openSandbox({ width: 375, height: 700 });
  await press("Conversations");
  await page.getByRole("link", { name: "random" }).click();
  await type("/invite @Countersign");
  await page.getByText("has joined the channel").waitFor();
  const card = await post({ channel: "C0RANDOM", text: "A card" });
  await page.getByRole("article").filter({ hasText: "A card" }).getByLabel("Reply in thread").click();
  await type("Shorter", "Reply");
  await press("Close thread");
  await page.getByRole("button", { name: "1 reply" }).waitFor();
  expect(slack.thread("C0RANDOM", card.ts)).toMatchObject([{ user: "U0ANA", text: "Shorter" }]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
});

test("App Home shows what the app publishes, and its permalinks open the thread", async () => {
  const { app, page, post, client } = await openSandbox();
  const card = await post({ channel: "C0NEWS", text: "A card" });
  const { permalink } = await client.chat.getPermalink({ channel: card.channel, message_ts: card.ts });
  app.event("app_home_opened", async ({ event }) => {
    await client.views.publish({
      user_id: event.user,
      view: { type: "home", blocks: [section(`<${permalink}|Open>`)] },
    });
  });
  await page.getByRole("link", { name: "App Home" }).click();
  await page.getByRole("link", { name: "Open" }).click();
  expect(await page.getByRole("complementary", { name: "Thread" }).innerText()).toContain("A card");
});

test("the page catches up when the server comes back", async () => {
  const { page, post, server } = await openSandbox();
  const { port } = server.address();
  await page.getByText("No messages yet.").waitFor();
  server.close().closeAllConnections();
  await page.getByRole("status").waitFor();
  await post({ text: "While you were away" });
  server.listen(port, "127.0.0.1");
  await page.getByText("While you were away").waitFor();
  expect(await page.getByRole("status").count()).toBe(0);
});
