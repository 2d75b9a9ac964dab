import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { REVIEW, textOf } from "../support/slack.js";
import { DEPLOY, testApi } from "./support.js";

async function connect(t, { token }) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${t.url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  // Only then does the client hold results against the tools' output schemas.
  await client.listTools();
  return async (name, input = {}) => {
    const { content, structuredContent, isError } = await t.done(client.callTool({ name, arguments: input }));
    return { text: content[0].text, isError, ...structuredContent };
  };
}

const NOT_APPROVED = { approved: false, text: expect.stringMatching(/^NOT APPROVED/) };

test("only an approval reads as one: not a timeout, and not feedback", async () => {
  const t = await testApi();
  const call = await connect(t, t.ci);
  const { id, ...asked } = await call("request_approval", DEPLOY);
  expect(asked).toMatchObject(NOT_APPROVED);
  const waiting = call("wait_for_approval", { id });
  await t.holding(1);
  await t.after(45_000);
  expect(await waiting).toMatchObject({ ...NOT_APPROVED, status: "pending" });

  await t.reply(t.ben, t.reviewCard(), "shorter");
  expect(await call("wait_for_approval", { id })).toMatchObject({ ...NOT_APPROVED, feedback: "shorter" });
  expect(await call("submit_revision", { id, version: 2, title: "Deploy?" })).toMatchObject(NOT_APPROVED);
  await t.click(t.ben, t.reviewCard(), "Approve");
  const approved = {
    approved: true,
    text: expect.stringMatching(/^APPROVED/),
    version: 2,
    title: "Deploy?",
    by: ["U0BEN"],
  };
  expect(await call("wait_for_approval", { id })).toMatchObject(approved);
});

test("asking the same again never brings an earlier approval back", async () => {
  const t = await testApi();
  const call = await connect(t, t.ci);
  const requests = [DEPLOY, { ...DEPLOY, idempotencyKey: "deploy" }];
  for (const request of requests) await call("request_approval", request);
  for (const card of t.cards(REVIEW)) await t.click(t.ben, card, "Approve");
  expect(await call("request_approval", requests[0])).toMatchObject(NOT_APPROVED);
  expect((await call("request_approval", requests[1])).isError).toBe(true);
});

test("tools keep to the token's scopes and runs, and an error reads as no approval", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  await t.click(t.ben, t.reviewCard(), "Approve");
  const [other, asker] = [
    await connect(t, await t.caller("other")),
    await connect(t, await t.caller("asker", ["reviews"])),
  ];
  const refusals = [
    ...["wait_for_approval", "cancel_approval", "get_run"].map((tool) => other(tool, { id })),
    other("submit_revision", { id, version: 2, title: "Mine" }),
    asker("start_workflow", { workflow: "draft", input: { topic: "x" } }),
    asker("list_workflows"),
  ];
  for (const refusal of await Promise.all(refusals))
    expect(refusal).toEqual({ isError: true, text: NOT_APPROVED.text });
});

test("a workflow is found, started and followed", async () => {
  const t = await testApi();
  const call = await connect(t, t.ci);
  const { workflows } = await call("list_workflows");
  expect(workflows.find(({ name }) => name === "draft").input.required).toEqual(["topic"]);
  const { id } = await call("start_workflow", { workflow: "draft", input: { topic: "our launch" } });
  expect(textOf(t.reviewCard())).toContain("Draft number 1");
  expect(await call("get_run", { id })).toMatchObject({ status: "waiting", requests: [{ version: 1 }] });
});
