import { agent, toolFrom, workflow } from "countersign";
import { describe, expect, test, vi } from "vitest";
import { parseConfig } from "../../src/cli/config.js";
import { DEPLOY, eventsOf, testApi } from "../http/support.js";
import { gate, step } from "../support/runtime.js";
import { GENERAL, labels, testSlack, textOf } from "../support/slack.js";

const type = (t, person, text) => t.done(person.command(GENERAL, text));

describe("starts per minute", () => {
  test("in Slack, a command and a form are refused for that person alone, and what they typed is kept", async () => {
    const t = await testSlack({ limits: { startsPerMinute: 2 } });
    for (const topic of ["one", "two", "the third topic"]) await type(t, t.ana, `/draft ${topic}`);
    expect(t.lastNote(t.ana)).toMatch(/limits\.startsPerMinute is 2.*Try again in \d+ s.*the third topic/s);
    await type(t, t.ana, "/draft");
    await t.slack.until(() => t.ana.modal());
    const { body } = await t.ana.submit({ Topic: "in a form" });
    expect(body.errors).toEqual({ topic: expect.stringContaining("limits.startsPerMinute") });
    await type(t, t.ben, "/draft mine");
    await t.runtime.start("draft", { topic: "a program's own" }, { by: t.ana.id });
    expect(await t.runtime.listRuns()).toHaveLength(4);

    await t.after(60_000);
    await t.done(t.ana.submit({ Topic: "in a form" }));
    expect((await t.run()).title).toBe("in a form");
  });

  test("over HTTP and MCP, a token gets a 429, though not for repeating a call that worked", async () => {
    const t = await testApi({ limits: { startsPerMinute: 2 } });
    const key = { "idempotency-key": "first" };
    const { id } = (await t.ci.call("POST", "/reviews", DEPLOY, key)).body;
    const run = await t.ci.start();
    const refused = await t.ci.call("POST", "/reviews", DEPLOY);
    expect(refused).toMatchObject({ status: 429, body: { code: "too-many-starts" } });
    expect(refused.body.detail).toContain(`in ${refused.headers.get("retry-after")} s`);
    expect((await t.ci.call("POST", `/runs/${run}/resume`, { from: 0 })).status).toBe(429);
    const params = { name: "request_approval", arguments: DEPLOY };
    const accept = { accept: "application/json, text/event-stream", "content-type": "application/json" };
    const { result } = (
      await t.ci.call("POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params }, accept)
    ).body;
    expect([result.isError, result.content[0].text]).toEqual([true, expect.stringContaining("startsPerMinute")]);

    expect((await t.ci.call("POST", "/reviews", DEPLOY, key)).body.id).toBe(id);
    expect((await (await t.caller("other")).post("/reviews", DEPLOY)).status).toBe(201);
    await t.after(Number(refused.headers.get("retry-after")) * 1000);
    expect((await t.ci.post("/reviews", DEPLOY)).status).toBe(201);
  });
});

test("while every model call is held, commands are acked and wait on disk, and an approval is carried out", async () => {
  const held = gate();
  let calls = 0;
  const t = await testSlack({
    limits: { modelCalls: 2 },
    script: () => (++calls === 1 ? "The first." : held.pass().then(() => "A later one.")),
  });
  const card = await t.draft();
  const acks = await Promise.all(Array.from({ length: 12 }, (_, n) => t.chloe.command(GENERAL, `/draft topic ${n}`)));
  expect(acks.map(({ body }) => body.text)).toEqual(acks.map(() => expect.stringContaining("Working on")));
  await t.ben.click(card, "Approve");
  await t.slack.until(() => t.published().length === 1);
  await vi.waitUntil(async () => (await t.runtime.listRuns()).length === 13, { interval: 5, timeout: 20_000 });
  expect(calls).toBe(3);

  await t.stop();
  held.open();
  await t.start();
  await t.quiet();
  expect(await t.runtime.listRuns({ status: "waiting" })).toHaveLength(12);
});

describe("tokens per day", () => {
  const usage = { inputTokens: 90, outputTokens: 10 };

  test("whoever starts a run is told, and its card says why it waits", async () => {
    const t = await testApi({ limits: { tokensPerDay: 100, modelCalls: 1 }, script: () => ({ text: "Text", usage }) });
    await t.draft();
    expect(t.lastNote(t.ana)).not.toContain("tokensPerDay");
    await t.restart();
    const { body } = await type(t, t.ana, "/draft another");
    expect(body.text).toContain("limits.tokensPerDay is 100");
    expect(textOf(t.reviewCard())).toMatch(/tokens are used up.*tried again by itself/s);
    const started = await t.ci.post("/runs", { workflow: "draft", input: { topic: "more" } });
    expect(started.body.notice).toContain("limits.tokensPerDay is 100");
    await t.after(24 * 60 * 60_000);
    expect(t.cards("C0REVIEW").filter((card) => labels(card).includes("Approve"))).toHaveLength(2);
  });

  test("the console's chat is counted and stopped, with the workflows that it uses as tools", async () => {
    const inner = agent({ name: "inner", instructions: "Answer." });
    const asking = step("ask", async (_, ctx) => ctx.output((await ctx.ask(inner, "Go")).text));
    const tools = [toolFrom(workflow({ name: "look", start: asking }).build(), { needsApproval: false })];
    const helper = agent({ name: "helper", instructions: "Help.", tools });
    const t = await testApi({
      limits: { tokensPerDay: 200, modelCalls: 1 },
      script: [
        { toolCalls: [{ name: "look", arguments: { value: 1 } }], usage },
        { text: "Found", usage },
      ],
      workflows: [workflow({ name: "help", start: helper, agents: [helper] }).build()],
    });
    const answer = await fetch(`${t.url}/console/api/workflows/help/chat`, {
      method: "POST",
      headers: { authorization: `Bearer ${(await t.caller("boss", ["admin"])).token}` },
      body: JSON.stringify({ agent: "helper", messages: "Hello" }),
    });
    expect((await eventsOf(answer)).at(-1)).toMatchObject({ problem: expect.stringContaining("tokensPerDay is 200") });
    expect(await t.app.engine.db.query("SELECT tokens FROM token_days")).toEqual([{ tokens: 200 }]);
  });
});

test("a command that is too long is refused by name, and all of it is given back", async () => {
  const t = await testSlack();
  const topic = "0123456789".repeat(2001);
  await type(t, t.ana, `/draft ${topic}`);
  expect(t.lastNote(t.ana)).toContain("Topic is too long: it has 20,010 characters, and the limit is 20,000");
  const parts = t.directMessages(t.ana).map((message) => textOf(message).replace(/^.*\n/, ""));
  expect(parts.join("")).toBe(topic);
  expect(await t.runtime.listRuns()).toEqual([]);
});

test("the rates are read from countersign.yml", () => {
  const read = (text) => parseConfig("c.yml", `limits:\n  ${text}`).limits;
  expect(read("tokensPerDay: 2,000,000\n  modelCalls: 4")).toEqual({ tokensPerDay: 2_000_000, modelCalls: 4 });
  expect(() => read("modelCalls: 0")).toThrow("c.yml:2: limits.modelCalls must be a whole number, 1 or more");
});
