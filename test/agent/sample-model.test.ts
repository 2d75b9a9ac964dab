import { describe, expect, test } from "vitest";
import { z } from "zod";
import { helper, modelOn, sampleServer } from "./support.js";

async function writer() {
  const model = modelOn(await sampleServer());
  const brief = "Topic: our new office\nStyle: plain\nAudience: engineers";
  const revision = (notes) => [
    { role: "assistant", content: "…" },
    `Revise the draft.\n${notes.map((note) => `- ${note}`).join("\n")}`,
  ];
  return async (...notes) => (await helper({ model }).run([brief, ...(notes.length ? revision(notes) : [])])).text;
}

describe("the sample's announcements", () => {
  test("follow the brief and the feedback that it understands", async () => {
    const write = await writer();
    const first = await write();
    expect(first).toMatch(/^# Our new office\n\nHello engineers,/);
    expect((await write("Make it shorter")).length).toBeLessThan(first.length);
    expect((await write("longer please")).length).toBeGreaterThan(first.length);
    expect((await write("too short")).length).toBeGreaterThan(first.length);
    expect(await write("more formal")).toContain("Dear engineers");
    expect(await write("less formal")).toContain("Hi engineers!");
    expect(await write('Change the title to "We moved"')).toMatch(/^# We moved\n/);
    expect(await write("remove the questions")).not.toContain("Questions");
    expect(await write("add parking and make it formal")).toMatch(/Dear engineers.*\nParking\.\n/s);
    expect(await write("add a short note on parking")).toContain("What to expect");
  });

  test("keep earlier feedback, and change with every note", async () => {
    const write = await writer();
    const notes = [
      "mention that we open on Monday",
      "not approved",
      "shorter",
      "shorter",
      "shorter",
      "remove approved",
      "hm",
    ];
    const versions = await Promise.all(notes.map((_, index) => write(...notes.slice(0, index + 1))));
    expect(new Set(versions).size).toBe(notes.length);
    for (const version of versions) expect(version).toContain("We open on Monday.");
  });
});

test("the sample's structured answers fit their schema at the first attempt", async () => {
  const Tree = z.object({
    name: z.string(),
    get children() {
      return z.array(Tree);
    },
  });
  const output = z.object({
    kind: z.enum(["a", "b"]),
    cents: z.int().min(500).multipleOf(7),
    share: z.number().gt(0).lt(1),
    debt: z.int().negative(),
    contact: z.email().nullable(),
    due: z.iso.date(),
    code: z.string().length(3),
    tags: z.array(z.string().min(200)).min(3),
    shape: z.discriminatedUnion("type", [z.object({ type: z.literal("x") }), z.object({ type: z.literal("y") })]),
    tree: Tree,
  });
  const server = await sampleServer();
  const { value } = await helper({ model: modelOn(server), output }).run("Go");
  expect([value.cents, server.requests.length]).toEqual([504, 1]);
});

test("the sample cuts an answer off at the length limit", async () => {
  const run = helper({ model: modelOn(await sampleServer()), maxOutputTokens: 2 }).run("What is the time?");
  await expect(run).rejects.toMatchObject({ code: "model-cut-off" });
});

test("the sample refuses what the real service would", async () => {
  const { baseUrl, apiKey, requests } = await sampleServer();
  const good = { model: "m", messages: [{ role: "user", content: "Hi" }] };
  const post = async (body, key = apiKey) => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    return (await fetch(`${baseUrl}/chat/completions`, { method: "POST", headers, body })).status;
  };
  const bad = [
    { messages: [] },
    { tools: [] },
    { unknown: 1 },
    { stream_options: { include_usage: true } },
    { messages: [{ role: "tool", tool_call_id: "x", content: "" }] },
  ];
  for (const change of bad) expect(await post(JSON.stringify({ ...good, ...change }))).toBe(400);
  expect([await post("{"), await post(JSON.stringify(good), "wrong"), await post(JSON.stringify(good))]).toEqual([
    400, 401, 200,
  ]);
  expect(requests).toHaveLength(1);
});
