import { expect, test } from "vitest";
import { buttonsOf } from "../../src/sandbox/slack/index.js";
import { writeFiles } from "../cli/support.js";
import { asWriter, receiver, SECRET } from "../draft/support.js";
import { collector } from "./support/collector.js";
import { ROOT } from "./support/process.js";
import { GENERAL, MODES, workspace } from "./support/workspace.js";

const eventually = (read) => expect.poll(read, { timeout: 20_000 });
const CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

test.each(MODES)("a run is one trace across kill -9, with metrics and logs that match it (%s)", async (mode) => {
  const [w, otlp] = [await workspace(mode), await collector()];
  const named = (name) => otlp.spans().filter((span) => span.name === name);
  await w.start(otlp.env);
  const card = await w.draft();
  await eventually(() => otlp.points("countersign.reviews.waiting")[0]?.asDouble).toBe(1);
  await eventually(() => otlp.points("countersign.outbox.depth")[0]?.asDouble).toBe(0);
  await eventually(() => named("deliver show-run").length).toBeGreaterThan(0);
  await eventually(() => otlp.points("gen_ai.client.operation.duration")[0]?.count).toBe(w.model.requests.length);
  await eventually(() => otlp.spans().filter(({ name }) => name.startsWith("chat ")).length).toBe(
    w.model.requests.length,
  );
  // A child is exported before its parent, and what is not exported yet is lost with the process.
  const isOrphan = ({ parentSpanId }, _, all) => parentSpanId && !all.some(({ spanId }) => spanId === parentSpanId);
  await eventually(() => otlp.spans().filter(isOrphan)).toEqual([]);
  await w.kill();
  const killedAt = BigInt(Date.now()) * 1_000_000n;

  await w.start(otlp.env);
  await w.ben.click(card, "Approve");
  await w.published();
  const { run, trace_id: traceId } = await w.server.logged("Run completed");
  expect(await w.server.stop()).toBe(0);

  const spans = otlp.spans().filter((span) => span.traceId === traceId);
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const path = (span) =>
    (span.parentSpanId ? `${path(byId.get(span.parentSpanId) ?? { name: "LOST" })} > ` : "") + span.name;
  const paths = spans.map(path);
  expect(paths.filter((each) => !each.startsWith("command draft"))).toEqual([]);
  for (const wanted of [
    /^executor \S+ > invoke_agent writer > chat \S+$/,
    /^review wait$/,
    /^decision$/,
    /^executor \S+ > effect > slack chat.postMessage$/,
    /^deliver show-run > slack chat.update$/,
    /^run completed$/,
  ])
    expect(paths.map((each) => each.replace("command draft > run draft > ", ""))).toContainEqual(
      expect.stringMatching(wanted),
    );

  const [wait, ...otherWaits] = named("review wait");
  expect(otherWaits).toEqual([]);
  expect(BigInt(wait.startTimeUnixNano)).toBeLessThan(killedAt);
  expect(BigInt(wait.endTimeUnixNano)).toBeGreaterThan(killedAt);
  const waited = Number(BigInt(wait.endTimeUnixNano) - BigInt(wait.startTimeUnixNano)) / 1e9;
  expect(otlp.points("countersign.review.duration")).toMatchObject([
    { attributes: { workflow: "draft", outcome: "approved" }, count: 1, sum: expect.closeTo(waited) },
  ]);
  expect(otlp.points("countersign.run.duration")).toMatchObject([{ attributes: { outcome: "completed" }, count: 1 }]);
  expect(otlp.points("countersign.slack.ack.duration")).toContainEqual(
    expect.objectContaining({ attributes: { kind: "block_actions" }, count: 1 }),
  );

  const chats = spans.filter(({ name }) => name.startsWith("chat "));
  expect(chats).toHaveLength(w.model.requests.length);
  expect(chats[0].attributes).toMatchObject({
    "gen_ai.provider.name": "openai",
    "gen_ai.response.id": expect.any(String),
  });
  const tokens = chats.reduce((sum, { attributes }) => sum + attributes["gen_ai.usage.output_tokens"], 0);
  expect(tokens).toBeGreaterThan(0);
  expect(named("run completed")[0].attributes["countersign.usage.output_tokens"]).toBe(tokens);

  const logs = otlp.logs().filter(({ attributes }) => attributes.run === run);
  expect(logs).toMatchObject(
    ["Run started", "Run completed"].map((stringValue) => ({ body: { stringValue }, traceId, severityNumber: 9 })),
  );
  expect(byId.has(logs[0].spanId)).toBe(true);
});

/** A draft with feedback, a model's error and a webhook, and a ticket. Returns all that was exported or logged. */
async function plantMarkers(env = {}) {
  const [w, otlp, hook] = [await workspace(), await collector(), await receiver()];
  const draft = { publish: { channel: "#news" }, webhook: hook.webhook };
  writeFiles(w.cwd, {
    "countersign.yml": JSON.stringify({ workflows: { draft, refund: { review: { approvers: ["U0BEN"] } } } }),
  });
  const token = (await w.cli("tokens create scraper --scope metrics")).stdout.trim();
  const own = { HOOK_SECRET: SECRET, OTEL_EXPORTER_OTLP_HEADERS: "authorization=collector-password" };
  await w.start({ ...otlp.env, ...own, OTEL_METRICS_EXPORTER: "otlp,prometheus", LOG_LEVEL: "trace", ...env });
  const secrets = [w.slack.botToken, w.slack.appToken, w.model.apiKey, SECRET, token, "collector-password", "s3cret"];

  w.model.respondWith(() => ({ status: 400, message: `MARKER-upstream ${w.model.apiKey}` }));
  await w.ana.command(GENERAL, `/draft MARKER-topic ${w.slack.botToken} ${SECRET}`);
  const stalled = await w.slack.until(() =>
    w.cards().find((card) => buttonsOf(card).some(({ label }) => label === "Retry")),
  );
  await eventually(() => otlp.points("countersign.runs.stalled").map(({ asDouble }) => asDouble)).toEqual([1]);
  w.model.respondWith(asWriter(() => `MARKER-reply ${w.writings().length}`));
  await w.ana.click(stalled, "Retry");
  await w.ben.reply(GENERAL, (await w.card(1)).ts, "MARKER-feedback");
  await w.ben.click(await w.card(2), "Approve");
  await w.published();
  w.model.respondWith(() => undefined);
  expect(await w.cli(`orders import ${ROOT}data/sample-orders.csv`)).toMatchObject({ code: 0 });
  await w.ana.command(GENERAL, "/refund MARKER-ticket: order ORD-1001 shows error 500");
  await eventually(() => otlp.spans().map(({ name }) => name)).toContainEqual(expect.stringMatching(/^execute_tool /));

  const scraped = await (await fetch(`${w.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  expect(scraped).toMatch(/^countersign_runs_stalled\{.*\} 0$/m);
  expect(scraped).toMatch(/^countersign_errors_total\{source="model".*\} 1$/m);
  await w.server.stop();
  const { traceId } = otlp.spans().find(({ name }) => name === "run draft");
  expect(hook.deliveries[0].headers.traceparent).toContain(traceId);

  const everything = [...otlp.bodies, scraped, w.server.stdout, w.server.stderr].join("\n");
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  return [...new Set(everything.match(/MARKER-\w+/g))].sort();
}

test("no text and no secret is in any span, metric or log", async () => {
  expect(await plantMarkers()).toEqual([]);
});

test("with the setting for it, text is exported, and still no secret", async () => {
  expect(await plantMarkers({ [CONTENT]: "true" })).toEqual([
    "MARKER-feedback",
    "MARKER-reply",
    "MARKER-ticket",
    "MARKER-topic",
  ]);
});

test.each(["hangs", "is down"])("a collector that %s holds up no run and no shutdown", async (fault) => {
  const [w, otlp] = [await workspace(), await collector({ hangs: true })];
  if (fault === "is down") await otlp.close();
  // Whatever waited for an export would outlast the test.
  const patience = {
    OTEL_EXPORTER_OTLP_TIMEOUT: "900000",
    OTEL_BSP_EXPORT_TIMEOUT: "900000",
    OTEL_BLRP_EXPORT_TIMEOUT: "900000",
  };
  await w.start({ ...otlp.env, ...patience });
  await w.ben.click(await w.draft(), "Approve");
  expect(await w.published()).toHaveLength(1);
  await w.server.logged("Telemetry could not be exported");
  expect(await w.server.stop()).toBe(0);
});
