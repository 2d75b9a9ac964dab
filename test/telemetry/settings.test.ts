import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { slackLogger } from "../../src/slack/logging.js";
import { secretlessJson } from "../../src/telemetry/content.js";
import { exportersOf } from "../../src/telemetry/sdk.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [{}, ["", "", ""]],
  [{ EXPORTER_OTLP_ENDPOINT: "http://collector" }, ["otlp", "otlp", "otlp"]],
  [{ EXPORTER_OTLP_TRACES_ENDPOINT: "http://collector" }, ["otlp", "", ""]],
  [{ METRICS_EXPORTER: "prometheus" }, ["", "prometheus", ""]],
  [
    { EXPORTER_OTLP_ENDPOINT: "http://collector", METRICS_EXPORTER: "otlp, prometheus", LOGS_EXPORTER: "none" },
    ["otlp", "otlp,prometheus", ""],
  ],
  [{ EXPORTER_OTLP_ENDPOINT: "http://collector", SDK_DISABLED: "true" }, ["", "", ""]],
])("only what is asked for is exported: %j", (settings, exporters) => {
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(`OTEL_${name}`, value);
  expect(["TRACES", "METRICS", "LOGS"].map((signal) => exportersOf(signal).join())).toEqual(exporters);
});

test("a misspelt exporter is refused", () => {
  vi.stubEnv("OTEL_METRICS_EXPORTER", "prometeus");
  expect(() => exportersOf("METRICS")).toThrow("OTEL_METRICS_EXPORTER takes one or more of");
});

const TOKEN = `xoxb-${"1".repeat(20)}`;
test.each([
  [{}, `use ${TOKEN} for the task-list-of-the-whole-team`, "use [secret] for the task-list-of-the-whole-team"],
  [{}, `key:\n${TOKEN}`, "key:\n[secret]"],
  [{}, JSON.stringify(`key:\n${TOKEN}`), '"key:\\n[secret]"'],
  [{}, "https://ana:hunter2@example.com", "https://ana:[secret]@example.com"],
  [{ CMS_URL: "https://ana:long%20password@example.com" }, "a long password", "a [secret]"],
  [
    { OTEL_EXPORTER_OTLP_HEADERS: "a=b,authorization=Basic%20cGs6c2VjcmV0==" },
    "Basic cGs6c2VjcmV0==",
    "Basic [secret]",
  ],
  [{ DB_PASSWORD: "newsletter" }, "a\newsletter", "a\newsletter"],
])("with %j, %j is exported as %j", (env, text, exported) => {
  expect(JSON.parse(secretlessJson(env)(text))).toBe(exported);
});

test("a secret is removed wherever it stands", () => {
  const secret = fc.string({ minLength: 8 }).map((text) => `Z${text}Z`);
  const property = fc.property(secret, fc.string(), fc.string(), (key, before, after) => {
    const { text } = JSON.parse(secretlessJson({ CMS_API_KEY: key })({ text: before + key + after }));
    expect(text).not.toContain(key);
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test("Bolt's log lines lose their details, which can quote a request", () => {
  const warned = [];
  slackLogger({ warn: (...line) => warned.push(line) }).warn("Malformed request body: MARKER", { text: "MARKER" });
  expect(warned).toEqual([[{ from: "slack" }, "Malformed request body"]]);
});
