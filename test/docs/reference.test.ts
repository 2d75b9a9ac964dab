import { Readable } from "node:stream";
import { parse as parseDotenv } from "dotenv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import buy from "../../examples/workflows/subcommands.js";
import { parseConfig } from "../../src/cli/config.js";
import { ConfigSchema } from "../../src/cli/config-schema.js";
import { loadWorkflows } from "../../src/cli/workflows.js";
import { endOfDay, nextWorkingTime } from "../../src/review/calendar.js";
import { policyFor } from "../../src/review/policy.js";
import { DEFAULT_RUNTIME_LIMITS } from "../../src/runtime/limits/settings.js";
import { commandsFor } from "../../src/slack/commands.js";
import { readOrderFile } from "../../workflows/refund/orders/files/index.js";
import { redact } from "../../workflows/refund/redaction/index.js";
import { receiver, SECRET, testDraft } from "../draft/support.js";
import { announcements, testRuntime } from "../support/runtime.js";
import { blocks, filesIn, read, root, spans, tokensOf } from "./manual.js";
import { shellLines } from "./shell.js";

const bundled = await loadWorkflows(`${root}docs`, parseConfig("countersign.yml", ""));
const quotedIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);

/** One for each name in the first column. `fallback` is set where the default is given as a value. */
const rowsOf = ({ rows }, prefix = "") =>
  rows.flatMap(([names, meaning, fallback]) =>
    quotedIn(names.text).map((name) => ({
      name: prefix + name,
      meaning: meaning.text,
      fallback: /^`([^`]+)`$/.exec(fallback.text)?.[1],
    })),
  );

const tables = tokensOf("docs/configuration.md", "table").filter(({ header }) => header[2]?.text === "Default");
const [variables, topLevel, everyWorkflow, ownKeys] = tables;

describe("countersign.yml", () => {
  const rows = [...rowsOf(topLevel), ...rowsOf(everyWorkflow, "workflows.NAME."), ...rowsOf(ownKeys, "workflows.")];

  /** Each key that holds a value. A list adds nothing to the path, and a free name is NAME. */
  function keysOf({ def }, path = []) {
    if (def.shape) return Object.entries(def.shape).flatMap(([key, inner]) => keysOf(inner, [...path, key]));
    if (def.valueType) return keysOf(def.valueType, [...path, "NAME"]);
    const inner = def.innerType ?? def.element ?? def.out;
    return inner ? keysOf(inner, path) : [path.join(".")];
  }
  const withSettings = bundled.map(({ graph }) => graph).filter(({ settings }) => settings);
  const keys = [
    ...keysOf(ConfigSchema),
    ...withSettings.flatMap(({ name, settings }) => keysOf(settings, ["workflows", name])),
  ]
    // A policy is a review by another name, and a secret's one key is explained under the table.
    .map((key) => key.replace(/policies\.NAME\..*/, "policies").replace(/(secret|NAME)\.env$/, "$1"));
  const covers = (row, key) => `${key}.`.startsWith(`${row.name}.`);

  test("the reference has every key of the schemas, and no other", () => {
    const isDescribed = (key) =>
      rows.some((row) => {
        const [inner] = key
          .slice(row.name.length + 1)
          .split(".")
          .filter((part) => part && part !== "NAME");
        return covers(row, key) && (!inner || quotedIn(row.meaning).includes(inner));
      });
    expect(keys.filter((key) => !isDescribed(key))).toEqual([]);
    expect(rows.filter((row) => !keys.some((key) => covers(row, key)))).toEqual([]);
  });

  /** All that a default decides. Some are in the schema, and others where the setting is used. */
  async function behaviourUnder(file) {
    const config = parseConfig("countersign.yml", JSON.stringify(file));
    const { workflows, stalledAfter, ...calendar } = config.settings;
    const review = workflows.draft?.review ?? {};
    const { flow } = announcements();
    const t = await testRuntime([flow], { database: ":memory:", settings: { [flow.graph.name]: { review } } });
    const approvedBy = async (by, { id, requests }) => {
      await t.runtime.respond(requests[0].id, { decision: "approve", by });
      return (await t.runtime.settled(id)).status;
    };
    const edited = await t.answer((await t.start("one")).requests[0], "edit", { text: "mine" });
    const { remindAfter, expireAfter } = policyFor({ review });
    return {
      outcomes: [await approvedBy("ben", edited), await approvedBy("ana", await t.start("two"))],
      deadlines: [remindAfter, expireAfter, stalledAfter, endOfDay("2030-07-01", calendar)],
      week: [1, 2, 3, 4, 5, 6, 7].map((day) => nextWorkingTime(Date.UTC(2030, 0, day), calendar)),
      commands: commandsFor(bundled, workflows).map(({ graph, command }) => config.isEnabled(graph.name) && command),
      limits: { ...DEFAULT_RUNTIME_LIMITS, ...config.limits },
      own: withSettings.map(({ name, settings }) => settings.parse(workflows[name] ?? {})),
    };
  }

  let usual = null;
  test.each(rows.filter(({ fallback }) => fallback))("writing $name: $fallback changes nothing", async (row) => {
    const path = row.name.replace("NAME", "draft").split(".");
    const file = path.reduceRight((value, key) => ({ [key]: value }), parse(row.fallback));
    usual ??= await behaviourUnder({});
    expect(await behaviourUnder(file)).toEqual(usual);
  });

  test("the reference gives each default that the schemas have", () => {
    const set = (values, prefix) =>
      Object.entries(values).flatMap(([key, value]) => (typeof value === "object" ? [] : prefix + key));
    const defaulted = [
      ...set(ConfigSchema.parse({}), ""),
      ...withSettings.flatMap(({ name, settings }) => set(settings.parse({}), `workflows.${name}.`)),
    ];
    expect(defaulted.filter((key) => !rows.find(({ name }) => name === key)?.fallback)).toEqual([]);
  });

  const graphs = [...bundled.map(({ graph }) => graph), buy.graph, { name: "incident", settings: z.object({}) }];

  test.each(blocks("yaml"))("the app would start with the YAML in $page (%#)", ({ text }) => {
    // An indented block is to be added under "workflows:".
    const config = parseConfig("countersign.yml", text.startsWith(" ") ? `workflows:\n${text}` : text);
    expect(() => config.checkWorkflowNames(graphs.map(({ name }) => name))).not.toThrow();
    for (const graph of graphs) expect(() => config.checkOwnSettings(graph)).not.toThrow();
  });

  test("the mistake that the reference shows is reported in those words", () => {
    const [example] = blocks("yaml").filter(({ page }) => page === "docs/configuration.md");
    const { text } = blocks("text").find(({ text }) => text.startsWith("countersign: countersign.yml"));
    expect(() => parseConfig("countersign.yml", example.text.replace("approvers", "aprovers"))).toThrow(
      text.replace("countersign: ", ""),
    );
  });
});

describe("the environment", () => {
  const code = ["src", "workflows"].flatMap((folder) => filesIn(folder, /\.ts$/)).map(read);
  const READING = /(?:\benv\.|\benv\["|(?:variable|secretIn)\((?:\w+\.)?env, ")([A-Z][A-Z\d_]+)/g;
  const isTelemetry = (name) => name.startsWith("OTEL_");
  const used = code
    .flatMap((source) => [...source.matchAll(READING)].map(([, name]) => name))
    .map((name) => (isTelemetry(name) ? "OTEL_*" : name));
  const isRead = (name) => used.includes(name) || isTelemetry(name);

  test("the reference has every variable that the code reads, and no other", () => {
    expect(new Set(rowsOf(variables).map(({ name }) => name))).toEqual(new Set(used));
  });

  test.each(rowsOf(variables).filter(({ fallback }) => fallback))("the default of $name is in the code", (row) => {
    const sources = [...code, read("node_modules/@slack/web-api/dist/WebClient.js")];
    const literal = new RegExp(`(?:\\?\\?|=) ["']${row.fallback.replaceAll(".", "\\.")}["']`);
    const mentions = (source) => source.includes(row.name === "SLACK_API_URL" ? "slackApiUrl" : row.name);
    expect(sources.some((source) => mentions(source) && literal.test(source))).toBe(true);
  });

  test("examples set only variables that are read", () => {
    const files = [...blocks("dotenv").map(({ text }) => text), read(".env.example").replace(/^# (?=\w+=)/gm, "")];
    const inFiles = files.flatMap((text) => Object.keys(parseDotenv(text)));
    const inCommands = shellLines
      .filter(({ treatment }) => treatment === "run")
      .flatMap(({ line }) => line.match(/\b[A-Z][A-Z_]+(?==)/g) ?? []);
    const inText = spans.flatMap(
      ({ text }) => text.match(/^(?:SLACK|STRIPE|AZURE|OLLAMA|MODEL|COUNTERSIGN)_\w+/) ?? [],
    );
    expect(inFiles).toContain("SLACK_APP_TOKEN");
    expect([...inFiles, ...inCommands, ...inText].filter((name) => !isRead(name))).toEqual([]);
  });

  test("the JSON for an MCP client starts the command, with variables that it reads", () => {
    const { text } = blocks("json").find(({ text }) => text.includes("mcpServers"));
    const { command, args, env } = JSON.parse(text).mcpServers.countersign;
    expect([command.split("/").at(-1), ...args]).toEqual([...Object.keys(JSON.parse(read("package.json")).bin), "mcp"]);
    expect(Object.keys(env).filter((name) => !isRead(name))).toEqual([]);
  });
});

test.each(blocks("json"))("the JSON in $page parses", ({ text }) => {
  expect(JSON.parse(text)).toBeTypeOf("object");
});

test("a draft's webhook has the fields that the manual shows", async () => {
  vi.stubEnv("HOOK_SECRET", SECRET);
  onTestFinished(() => vi.unstubAllEnvs());
  const { webhook, deliveries } = await receiver();
  const t = await testDraft({ settings: { webhook } });
  await t.answer(await t.start({ topic: "our launch" }), "approve");
  const shapeOf = (json) => JSON.parse(json, (_, value) => (typeof value === "object" ? value : typeof value));
  const { type } = JSON.parse(deliveries[0].body);
  expect(shapeOf(blocks("json").find(({ text }) => text.includes(type)).text)).toEqual(shapeOf(deliveries[0].body));
});

test.each(blocks("csv"))("the order file in $page can be read", async ({ text }) => {
  const batches = await Readable.from(readOrderFile(() => Readable.from([Buffer.from(text)]))).toArray();
  expect(batches.flat()).toHaveLength(text.split("\n").length - 1);
});

test("a ticket is redacted as the manual shows", () => {
  const [ticket, redacted] = blocks("text")
    .find(({ page }) => page === "docs/redaction.md")
    .text.split("\n");
  expect(redact(ticket)).toBe(redacted);
});
