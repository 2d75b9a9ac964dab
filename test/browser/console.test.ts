import { agent, humanReview, tool, workflow } from "countersign";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { revokeToken } from "../../src/http/tokens.js";
import { testApi } from "../http/support.js";
import { addRuns } from "../support/many-runs.js";
import { announcements, gate, reviewOf, step } from "../support/runtime.js";
import { launchChromium } from "./chromium.js";
import { consoleIn } from "./console-page.js";
import { openSandbox } from "./sandbox.js";

/** The console of a server that is no sandbox, signed in as an admin. */
async function openConsole(options = {}) {
  const [t, browser] = await Promise.all([testApi(options), launchChromium()]);
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  const [faults, urls] = [[], []];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => urls.push(request.url()));
  page.setDefaultTimeout(30_000);
  const { token } = await t.caller("boss", ["admin"]);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await page.screenshot({ path: "test-results/console-failure.png" });
    await browser.close();
    expect(faults).toEqual([]);
    expect(urls.filter((url) => !url.startsWith(t.url) || url.includes(token))).toEqual([]);
    expect(JSON.stringify(t.logs)).not.toContain(token);
  });
  const c = consoleIn(page);
  async function signIn(typed) {
    await page.getByLabel("Token").fill(typed);
    await page.keyboard.press("Enter");
  }
  await page.goto(`${t.url}/console`);
  await signIn(token);
  await c.sees("There are no runs yet.");
  return { ...c, t, urls, signIn, show: (id) => page.goto(`${t.url}/console/#run=${id}`) };
}

test("a token is pasted once, lasts over a reload, and stops working when it is revoked", async () => {
  const c = await openConsole();
  const response = await c.page.reload();
  expect(response.headers()["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  await c.sees("Sign out boss");
  await revokeToken(c.t.app.engine, "boss", "test");
  // Not by its link, which is gone if a request that was under way has met the revocation already.
  await c.page.goto(`${c.t.url}/console/#view=stalled`);
  await c.sees("This token is not known, or has been revoked.");
  await c.inspect("sign-in");

  await c.signIn(c.t.ci.token);
  await c.sees("Nothing needs attention.");
  expect(await c.page.getByRole("link", { name: "Agents" }).count()).toBe(0);
  await c.press("Sign out ci");
  await c.page.getByLabel("Token").waitFor();
  expect(await c.page.evaluate("localStorage.length")).toBe(0);
});

test("a run is watched live, and resumed from a checkpoint once the repeat of its effect is confirmed", async () => {
  const rewriting = gate();
  const { flow, published } = announcements({ beforeRewrite: rewriting.pass });
  const c = await openConsole({ workflows: [flow] });
  const answer = async (id, response) =>
    c.t.runtime.respond((await c.t.runtime.settled(id)).requests[0].id, { by: "U0BEN", ...response });
  const id = await c.t.ci.start("announce", "our launch");
  await c.show(id);
  await c.node("review", "waiting");
  expect(await c.edgesTaken()).toEqual(["write review"]);
  expect(await c.page.getByRole("button", { name: /approve/i }).count()).toBe(0);

  await answer(id, { decision: "revise", feedback: "shorter" });
  await c.node("rewrite", "running");
  await c.sees("shorter", c.details);
  expect(await c.edgesTaken()).toEqual(["write review", "review.revised rewrite"]);
  await c.inspect("live");
  rewriting.open();
  await c.node("rewrite", "done");
  await answer(id, { decision: "approve" });
  await c.node("publish", "done");
  await c.sees("completed");

  await c.open(/^Checkpoints/);
  await c.press("Resume from here", c.page.getByRole("row", { name: /rewrite#1/ }));
  await c.press("Resume", c.dialog);
  await c.sees("This run already began publish#1/post", c.dialog);
  await c.inspect("resume");
  await c.press("Resume", c.dialog);
  expect(await c.t.runtime.listRuns()).toHaveLength(1);
  await c.dialog.getByLabel("Let them happen again").check();
  await c.press("Resume", c.dialog);
  await c.sees("Resumed from");
  await c.node("review", "waiting");
  expect(await c.page.getByRole("option").allInnerTexts()).toEqual(
    [/^rewrite#1/, /^review#2/].map((task) => expect.stringMatching(task)),
  );
  expect((await c.t.runtime.listRuns())[1]).toMatchObject({ parent: id, status: "waiting" });
  expect(published).toHaveLength(1);
});

test("after a restart the page follows on, shows a model's text as it comes, and cancels the run", async () => {
  const [asking, ending] = [gate(), gate()];
  const writer = agent({ name: "writer", instructions: "Write." });
  const write = step("write", async ({ request }, ctx) => {
    await asking.pass();
    await ctx.ask(writer, request.subject);
    await ending.pass();
  });
  const review = reviewOf("review");
  const flow = workflow({ name: "slow", start: review }).edge(review.approved, write).build();
  const c = await openConsole({ workflows: [flow], script: ["Hot off the press"] });
  const id = await c.t.ci.start("slow", "our launch");
  await c.show(id);
  await c.node("review", "waiting");
  await c.t.stop();
  await c.sees("The connection is lost");
  await c.t.start();
  await c.page.getByRole("alert").waitFor({ state: "detached" });

  await c.t.runtime.respond(`${id}.1`, { by: "U0BEN", decision: "approve" });
  await c.node("write", "running");
  asking.open();
  await c.sees("Hot off the press", c.details);
  await c.press("Cancel run");
  await c.press("Cancel run", c.dialog);
  await c.node("write", "abandoned");
  ending.open();
  await c.open(/^Audit/);
  await c.sees("run.cancelled");
  expect(await c.page.locator("tbody tr").count()).toBe((await c.t.runtime.audit(id)).length);
});

test("by keyboard alone, a run is started from its form, and found stalled, and retried", async () => {
  let down = true;
  const input = z.object({ item: z.string().max(40), count: z.int().min(1), urgent: z.boolean().optional() });
  const check = step("check", (order) => order, { input });
  const order = step("order", ({ count }) => (down ? Promise.reject(new Error("The shop is down.")) : count));
  const c = await openConsole({ workflows: [workflow({ name: "buy", start: check }).edge(check, order).build()] });
  const { keyboard } = c.page;
  async function tabTo(role, name) {
    const target = c.page.getByRole(role, { name }).first();
    for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      expect(presses).toBeLessThan(30);
      await keyboard.press("Tab");
    }
  }
  async function activate(role, name) {
    await tabTo(role, name);
    await keyboard.press("Enter");
  }

  await activate("link", "Start");
  await tabTo("textbox", "Item");
  await keyboard.type("chairs");
  await tabTo("textbox", "Count");
  await keyboard.type("0\n");
  await c.sees("Count is not valid");
  await c.inspect("start");
  await keyboard.press("Backspace");
  await keyboard.type("3\n");
  await c.node("order", "stalled");
  await activate("link", "Stalled");
  await c.sees("The shop is down.", c.page.getByRole("table"));
  await c.inspect("stalled");

  await activate("link", /Untitled/);
  await c.node("order", "stalled");
  await c.inspect("fault");
  down = false;
  await activate("button", "Retry");
  await c.node("order", "done");
  await c.sees("The shop is down.", c.details);
  await tabTo("option", /order#1/);
  await keyboard.press("ArrowUp");
  await c.sees("check#1", c.details);
  await c.sees("chairs", c.details);
});

test("markup in a topic, a draft or feedback stays text in every view", async () => {
  const markup = (name) => `<script>window.ran = "${name}"</script><img src=x onerror="window.ran = '${name}'">`;
  const c = await openConsole({ script: () => markup("draft") });
  const id = await c.t.ci.start("draft", { topic: markup("topic") });
  await c.t.runtime.respond(`${id}.1`, { by: "U0BEN", decision: "revise", feedback: markup("feedback") });
  await c.t.runtime.settled(id);
  async function showsAsText(...names) {
    for (const name of names) await c.sees(markup(name), c.page.locator("main"));
    expect(await c.page.locator("main :is(script, img)").count()).toBe(0);
    expect(await c.page.evaluate("window.ran")).toBeUndefined();
  }

  await c.page.reload();
  await showsAsText("topic");
  await c.open(/script/);
  await c.pick(/^rewrite#1/);
  await showsAsText("topic", "draft", "feedback");
  await c.open(/^Versions/);
  await showsAsText("draft", "feedback");
  await c.open(/^Audit/);
  await showsAsText("feedback");
});

test("a chat goes on over turns, and says when a tool needed approval", async () => {
  const refunded = [];
  const refund = tool({
    name: "refund",
    description: "Refunds",
    input: z.object({ order: z.string() }),
    needsApproval: true,
    run: (call) => refunded.push(call),
  });
  const helper = agent({ name: "helper", description: "Helps with orders.", instructions: "Help.", tools: [refund] });
  const c = await openConsole({
    workflows: [workflow({ name: "support", start: helper, agents: [helper] }).build()],
    script: ["Which order?", { toolCalls: [{ name: "refund", arguments: { order: "A-7" } }] }, "That needs a run."],
  });
  await c.open("Agents");
  for (const [text, answer] of [
    ["I want my money back", "Which order?"],
    ["A-7", "That needs a run."],
  ]) {
    await c.page.getByLabel("Message").fill(text);
    await c.page.keyboard.press("Enter");
    await c.sees(answer, c.page.locator("[aria-busy=false]"));
  }
  await c.sees("Not run, because it needs approval in Slack");
  expect(refunded).toEqual([]);
  expect(c.t.model.requests[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
  await c.inspect("chat");
});

test("among 100,000 runs, the list fetches and draws one page, and filters", async () => {
  const c = await openConsole();
  addRuns(c.t.database, 100_000);
  await c.page.reload();
  await c.sees("Run 100000");
  await c.open("Next page");
  await c.sees("Run 99950");
  await c.page.getByLabel("Status").selectOption("waiting");
  await c.sees("Run 99995");
  expect(await c.page.locator("tbody .status").allInnerTexts()).toEqual(Array(50).fill("waiting"));
});

test.each(["chain", "fan"])("a %s of 1,000 nodes is drawn, and its steps can be read", async (shape) => {
  const [first, ...rest] = Array.from({ length: 1000 }, (_, index) => step(`n${index}`, (n) => n + 1));
  const builder = workflow({ name: "big", start: first });
  const flow = (shape === "chain" ? builder.chain(first, ...rest) : builder.fanOut(first, rest)).build();
  const c = await openConsole({ workflows: [flow] });
  await c.show(await c.t.ci.start("big", 0));
  await c.node("n999", "done");
  expect(await c.edgesTaken()).toHaveLength(999);
  await c.pick(/^n500#1/);
  await c.sees("n500#1", c.details);
  await c.page.screenshot({ path: `test-results/console-${shape}.png` });
});

test("of 200 versions, only the two that are compared are fetched", async () => {
  const review = humanReview({
    id: "review",
    subject: z.int(),
    show: (n) => ({ title: "Price", body: `It costs ${n} euros.` }),
  });
  const raise = step("raise", ({ request }) => request.subject + 1);
  const flow = workflow({ name: "price", start: review }).edge(review.revised, raise).edge(raise, review).build();
  const c = await openConsole({ workflows: [flow] });
  const { id } = await c.t.runtime.start("price", 1, { by: "U0ANA" });
  for (let version = 1; version < 200; version++) {
    await c.t.runtime.respond(`${id}.${version}`, { by: "U0BEN", decision: "revise", feedback: "More" });
    await c.t.runtime.settled(id);
  }
  await c.show(`${id}&tab=versions`);
  expect([await c.details.locator("del").innerText(), await c.details.locator("ins").innerText()]).toEqual([
    "199",
    "200",
  ]);
  expect(c.urls.filter((url) => /versions\/\d/.test(url))).toHaveLength(2);
  await c.page.getByLabel("Compare with").selectOption("Version 7");
  await c.details.locator("del", { hasText: /^7$/ }).waitFor();
  await c.open(/^Steps 399/);
  await c.sees("×200");
});

test("the sandbox links straight in, and the console links back to the card", async () => {
  const s = await openSandbox();
  const c = consoleIn(s.page);
  await s.type("/brief the four-day week");
  await s.type("/draft our spring launch --audience customers");
  await s.sees(s.card("our spring launch"), "Version 1");
  await s.actAs("U0BEN");
  await s.press(s.card("our spring launch"), "Revise");
  await s.modal.getByLabel("What should change?").fill("Add that it starts on Monday");
  await s.press(s.modal, "Revise");
  await s.sees(s.card("our spring launch"), "Version 2");

  await c.open("Console");
  await c.sees("our spring launch");
  await c.inspect("runs");
  await c.open(/our spring launch/);
  await c.node("review", "waiting");
  await c.pick(/^write#1/);
  await c.sees(/\d+ in, \d+ out/, c.details);
  await c.inspect("steps");
  for (const [tab, text] of [
    ["Versions", "Asked for by U0BEN"],
    ["Checkpoints", "Resume from here"],
    ["Audit", "run.started"],
  ]) {
    await c.open(new RegExp(`^${tab}`));
    await c.sees(text);
    await c.inspect(tab.toLowerCase());
  }
  await c.open("Agents");
  await c.page.getByLabel("Message").fill("Topic: the new office");
  await c.press("Send");
  await c.sees("Last turn's tokens");
  await s.page.goBack();
  await s.page.goto(await c.page.getByRole("link", { name: "Open the card" }).evaluate(({ href }) => href));
  await s.sees(s.replies, "Version 2 is ready");

  const foreign = { method: "POST", headers: { origin: "http://elsewhere.example" } };
  expect((await fetch(new URL("/sandbox/console-token", s.page.url()), foreign)).status).toBe(403);
});
