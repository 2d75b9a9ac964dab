import { SpanStatusCode } from "@opentelemetry/api";
import { branches, executor, humanReview, mcpTools, StepError, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { call, flowOf, hosted, httpServer, recording } from "../agent/support.js";
import { DEPLOY, testApi } from "../http/support.js";
import { gate, testRuntime } from "../support/runtime.js";
import { idOf, recordSpans, traceOf } from "./support.js";

const DAY = 86_400_000;
const CALLER = { trace: "0af7651916cd43dd8448eb211c80319c", span: "b7ad6b7169203331" };
const traceparent = `00-${CALLER.trace}-${CALLER.span}-01`;
const step = (id, run = (text) => text, options = {}) => executor({ id, input: z.string(), run, ...options });

test("a join links to a branch from before a wait of days and a restart, all in one trace", async () => {
  const spans = recordSpans();
  const [split, quick] = [step("split"), step("quick")];
  const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Check", body }) });
  const slow = executor({ id: "slow", input: review.approved, run: () => "approved" });
  const join = executor({ id: "join", input: branches(z.string()), run: () => "both" });
  const flow = workflow({ name: "flow", start: split }).fanOut(split, [quick, review]).edge(review.approved, slow);
  const t = await testRuntime([flow.fanIn([quick, slow], join).build()]);
  const { requests } = await t.start("text");
  await t.runtime.close();
  t.clock.advance(3 * DAY);
  await t.restart();
  await t.runtime.respond(requests[0].id, { decision: "approve", by: "ana" });
  await t.answer(requests[0], "approve");

  expect(new Set(spans.all.map(traceOf)).size).toBe(1);
  expect(spans.named("review wait").map(({ duration }) => duration)).toEqual([[(3 * DAY) / 1000, 0]]);
  expect(spans.named("decision").map(({ attributes }) => attributes["countersign.verdict"])).toEqual([
    "refuse",
    "close",
  ]);
  expect(spans.named("executor join")[0].links.map(({ context }) => context.spanId)).toEqual(
    ["executor slow", "executor quick"].map((name) => idOf(spans.named(name)[0])),
  );
});

test("runs that share commits do not share traces", async () => {
  const spans = recordSpans();
  const t = await testRuntime([flowOf(step("only"))]);
  await Promise.all(["a", "b", "c"].map((text) => t.start(text)));
  const pairs = spans.all.map((span) => `${span.attributes["countersign.run.id"]} ${traceOf(span)}`);
  expect([new Set(pairs).size, new Set(spans.all.map(traceOf)).size]).toEqual([3, 3]);
});

test("each attempt is a span that has its error's type and not its text", async () => {
  const spans = recordSpans();
  const hanging = gate();
  let attempts = 0;
  function run() {
    if (++attempts === 1) throw new RangeError("MARKER");
    return hanging.pass();
  }
  const t = await testRuntime([flowOf(step("shaky", run, { timeout: "1m", retry: { attempts: 2, backoff: 0 } }))]);
  const { id } = await t.runtime.start("flow", "text", { by: "ana" });
  await hanging.reached;
  await t.advance(id, 60_000);
  const failed = (attempt, type) => ({
    status: { code: SpanStatusCode.ERROR },
    attributes: { "countersign.attempt": attempt, "error.type": type },
  });
  expect(spans.named("executor shaky")).toMatchObject([failed(1, "RangeError"), failed(2, "timeout")]);
  expect(JSON.stringify(spans.all.map(({ attributes, status, events }) => [attributes, status, events]))).not.toContain(
    "MARKER",
  );
});

test("a step that is cancelled is no error", async () => {
  const spans = recordSpans();
  const hanging = gate();
  const t = await testRuntime([flowOf(step("slow", hanging.pass))]);
  const { id } = await t.runtime.start("flow", "text", { by: "ana" });
  await hanging.reached;
  await t.runtime.cancel(id, { by: "ana" });
  await t.runtime.close();
  expect(spans.named("executor slow")).toMatchObject([{ status: { code: SpanStatusCode.UNSET } }]);
});

test.each(["ended", "closed"])("a workflow's own error with the code %s is an error", async (code) => {
  const spans = recordSpans();
  const t = await testRuntime([flowOf(step("own", () => Promise.reject(new StepError(code, "The ticket is over."))))]);
  await t.start("text");
  expect(spans.named("executor own")).toMatchObject([{ attributes: { "error.type": code } }]);
});

test("a run from before tracing was on has one trace from then on", async () => {
  const t = await hosted({ tools: [recording("pay")] }, [call("pay", { amount: 5 }), "Paid."]);
  const { requests } = await t.start("Pay.");
  t.sql("UPDATE runs SET trace = NULL");
  await t.restart();
  const spans = recordSpans();
  await t.answer(requests[0], "approve");
  expect(new Set(spans.all.map(traceOf)).size).toBe(1);
});

test("the server reports a wait that the command line ended", async () => {
  const t = await testApi();
  await t.cli(`runs cancel ${await t.ci.ask()}`);
  const spans = recordSpans();
  await t.after(1000);
  expect(spans.named("review wait")).toMatchObject([{ attributes: { "countersign.outcome": "withdrawn" } }]);
  expect(spans.named("run cancelled")).toHaveLength(1);
});

test("a turn that waits for a tool's approval is no error, and its model calls are not traced twice", async () => {
  const spans = recordSpans();
  const t = await hosted({ tools: [recording("pay")] }, [call("pay", { amount: 5 }), "Paid."]);
  await t.answer((await t.start("Pay.")).requests[0], "approve");
  expect(spans.named("chat custom").map(({ attributes }) => attributes["gen_ai.response.finish_reasons"])).toEqual([
    ["tool_calls"],
    ["stop"],
  ]);
  expect(spans.named("effect").map((span) => span.parentSpanContext.spanId)).toEqual(
    spans.named("execute_tool pay").map(idOf),
  );
  expect(spans.named("effect")).toHaveLength(1);
  expect(spans.all.filter(({ status }) => status.code === SpanStatusCode.ERROR)).toEqual([]);
});

test("an MCP server is told which span calls it", async () => {
  const spans = recordSpans();
  const results = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "docs", version: "1" },
    },
    "tools/list": { tools: [{ name: "find", inputSchema: { type: "object" } }] },
    "tools/call": { content: [] },
  };
  const { url, seen } = await httpServer(({ body }, response) => {
    const result = results[body?.method];
    if (!result) return response.writeHead(body ? 202 : 405).end();
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id: body.id, result }));
  });
  const t = await hosted({ tools: [mcpTools({ name: "docs", url, safe: ["find"] })] }, [call("docs_find"), "None."]);
  await t.start("Look.");
  const [tool] = spans.named("execute_tool docs_find");
  const { params } = seen.find(({ body }) => body?.method === "tools/call").body;
  expect(params._meta).toEqual({ traceparent: `00-${traceOf(tool)}-${idOf(tool)}-01` });
});

const overMcp = { name: "request_approval", arguments: DEPLOY, _meta: { traceparent } };
test.each([
  ["/reviews", DEPLOY, { traceparent }],
  [
    "/mcp",
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: overMcp },
    { accept: "application/json, text/event-stream", "content-type": "application/json" },
  ],
])("a run that is started at %s is in its caller's trace", async (path, body, headers) => {
  const t = await testApi();
  const spans = recordSpans();
  await t.ci.post(path, body, headers);
  await t.click(t.ben, t.reviewCard(), "Approve");
  const [request] = spans.all.filter(({ name }) => name.startsWith("POST "));
  expect(request.parentSpanContext.spanId).toBe(CALLER.span);
  for (const name of ["run approval", "review wait", "deliver show-run"])
    expect(new Set(spans.named(name).map(traceOf)), name).toEqual(new Set([CALLER.trace]));
});

test("an MCP call whose client hangs up has its span ended", async () => {
  const t = await testApi();
  const params = { name: "wait_for_approval", arguments: { id: await t.ci.ask() } };
  const spans = recordSpans();
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const waiting = t.ci.send("POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params }, headers);
  await t.holding(1);
  t.responses.at(-1).destroy();
  await expect(waiting).rejects.toThrow();
  await expect.poll(() => spans.named("POST /mcp")).toHaveLength(1);
});

test("/metrics needs a token with its scope, and that token can do nothing else", async () => {
  const t = await testApi();
  const scraper = await t.caller("scraper", ["metrics"]);
  const scrape = async ({ token }) =>
    (await fetch(`${t.url}/metrics`, { headers: token && { authorization: `Bearer ${token}` } })).json();
  expect(await Promise.all([{}, t.ci, scraper].map(scrape))).toMatchObject([
    { status: 401 },
    { status: 403 },
    { code: "no-metrics" },
  ]);
  expect((await scraper.get("/runs")).status).toBe(403);
});
