import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { folderWith, writeFiles } from "../cli/support.js";
import { COUNTERSIGN, execute, ROOT } from "./support/process.js";
import { GENERAL, workspace } from "./support/workspace.js";

// Each limit at ten times the usual size, at the limit, and beyond it, in a process that dies if it needs more than this.
const CAPPED = { NODE_OPTIONS: "--max-old-space-size=160" };
const MIB = 1024 * 1024;

const prose = (length) =>
  `${"The **quick** fox, [a link](https://example.com).\n\n".repeat(length / 40).slice(0, length - 1)}x`;
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

async function capped(limits = {}) {
  const w = await workspace("http");
  const review = { channel: "#general" };
  const workflows = {
    approval: { review },
    brief: { review },
    draft: { review },
    refund: { review: { ...review, approvers: ["U0BEN"] } },
  };
  writeFiles(w.cwd, { "countersign.yml": JSON.stringify({ workflows, limits }) });
  const token = (await w.cli("tokens create ci")).stdout.trim();
  await w.start(CAPPED);
  async function call(path, body) {
    const response = await fetch(`${w.url}/api/v1${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { http: response.status, ...(await response.json()) };
  }
  const unlessRunning = async (id) => {
    const run = await call(`/runs/${id}`);
    return run.status !== "running" && run;
  };
  const settled = ({ id }) => vi.waitUntil(() => unlessRunning(id), { interval: 50, timeout: 60_000 });
  return Object.assign(w, { call, settled, begin: (workflow, input) => call("/runs", { workflow, input }) });
}

const refusal = (http, words) => ({ http, detail: expect.stringContaining(words) });

test("over HTTP: topic, ticket, draft, review, nesting and the bodies of requests", async () => {
  const w = await capped();
  for (const length of [2000, 20_000])
    expect((await w.settled(await w.begin("draft", { topic: prose(length) }))).status).toBe("waiting");
  for (const length of [200_000, 500_000]) {
    const text = prose(length);
    const { requests } = await w.settled(await w.begin("draft", { topic: "Long", text }));
    expect(requests[0].subject.text === text).toBe(true);
    expect(await w.call("/reviews", { title: "Long", body: text })).toMatchObject({ http: 201, status: "pending" });
  }
  for (const length of [500, 2000]) expect((await w.call("/reviews", { title: "t".repeat(length) })).http).toBe(201);
  const escaped = `{"title":"Escaped","body":"${"\\u4e2d".repeat(500_000)}"}`;
  expect((await w.call("/reviews", escaped.padEnd(4 * MIB))).http).toBe(201);
  w.model.respondWith(() => undefined);
  for (const length of [5000, 20_000]) {
    const ticket = `order ORD-1 is broken. ${prose(length)}`.slice(0, length);
    expect((await w.settled(await w.begin("refund", ticket))).status).toBe("waiting");
  }

  for (const length of [200, 500]) expect((await w.begin("brief", { topic: "t".repeat(length) })).http).toBe(201);

  for (const beyond of [1, 3_000_000]) {
    expect(await w.begin("brief", { topic: "t".repeat(500 + beyond) })).toMatchObject(refusal(422, "500"));
    expect(await w.call("/reviews", { title: "t".repeat(2000 + beyond) })).toMatchObject(refusal(400, "2000"));
    expect(await w.begin("draft", { topic: prose(20_000 + beyond) })).toMatchObject(refusal(422, "20000"));
    expect(await w.begin("refund", prose(20_000 + beyond))).toMatchObject(refusal(422, "20000"));
    expect(await w.begin("draft", { topic: "a", text: prose(500_000 + beyond) })).toMatchObject(refusal(422, "500000"));
    expect(await w.call("/reviews", { title: "a", body: prose(500_000 + beyond) })).toMatchObject(
      refusal(400, "500000"),
    );
  }
  for (const depth of [102, 500_000])
    expect(await w.call("/runs", `{"workflow":"draft","input":${nested(depth)}}`)).toMatchObject(
      refusal(422, "100 levels"),
    );
  for (const bytes of [4 * MIB + 1, 40 * MIB])
    expect(await w.call("/reviews", "{}".padEnd(bytes))).toMatchObject(refusal(413, String(4 * MIB)));

  function fromSlack(bytes) {
    const body = '{"type":"url_verification","challenge":"a"}'.padEnd(bytes);
    const time = Math.floor(Date.now() / 1000);
    const signature = createHmac("sha256", w.slack.signingSecret).update(`v0:${time}:${body}`).digest("hex");
    const signed = { "x-slack-request-timestamp": time, "x-slack-signature": `v0=${signature}` };
    return fetch(`${w.url}/slack/events`, {
      method: "POST",
      body,
      headers: { "content-type": "application/json", ...signed },
    });
  }
  expect((await fromSlack(4 * MIB)).status).toBe(200);
  for (const bytes of [4 * MIB + 1, 40 * MIB]) {
    const response = await fromSlack(bytes);
    expect({ http: response.status, detail: await response.text() }).toMatchObject(refusal(413, String(4 * MIB)));
  }
  expect(await w.status("/readyz")).toBe(200);
});

test("in Slack: feedback, a ticket, and ten times as many commands as a minute allows", async () => {
  const w = await capped({ modelCalls: 4 });
  const card = await w.draft();
  const feedback = "Say more. ".repeat(3900).trim();
  await w.ben.reply(GENERAL, card.ts, feedback);
  await w.card(2);
  expect(w.model.requests.some((request) => JSON.stringify(request).includes(feedback))).toBe(true);

  const { body } = await w.ana.command(GENERAL, `/refund write to ana@example.com ${"word ".repeat(4100)}`);
  expect(body.text).toContain("the limit is 20,000");
  const givenBack = await w.slack.until(() => w.slack.messages(w.slack.directChannel("U0ANA"))[0]);
  expect(textOf(givenBack)).toMatch(/write to \[\w+\] word/);

  w.model.respondWith(() => new Promise(() => {}));
  const answers = [];
  for (let batch = 0; batch < 24; batch++)
    answers.push(...(await Promise.all(Array.from({ length: 50 }, () => w.ben.command(GENERAL, "/draft more")))));
  const saying = (words) => answers.filter((answer) => answer.body.text.includes(words)).length;
  expect([saying("Working on"), saying("limits.startsPerMinute is 120")]).toEqual([120, 1080]);
});

test("on the command line: a topic, an order file's rows, and the configuration's depth", async () => {
  const cwd = folderWith({});
  const cli = (...args) => execute([...COUNTERSIGN, ...args], { cwd, env: CAPPED });
  const refused = (words) => ({ code: expect.toSatisfy((code) => code > 0), stderr: expect.stringContaining(words) });
  expect(await cli("run", "draft", prose(20_001))).toMatchObject(refused("the limit is 20,000"));

  function importing(rows) {
    writeFileSync(join(cwd, "orders.csv"), ["order id,total,currency,note", ...rows].join("\n"));
    return cli("orders", "import", "orders.csv");
  }
  const many = Array.from({ length: 20_000 }, (_, n) => `ORD-${n},49.90,USD,`);
  expect((await importing([...many, `LONG-1,1.00,USD,${"a".repeat(900_000)}`])).code).toBe(0);
  expect(await importing([`LONG-2,1.00,USD,${"a".repeat(10_000_000)}`])).toMatchObject(refused("a million characters"));
  const ofOneOrder = (rows) => importing(Array(rows).fill(`ALL-${rows},49.90,USD,`));
  for (const rows of [30, 1000]) expect((await ofOneOrder(rows)).code).toBe(0);
  for (const rows of [1001, 10_000]) expect(await ofOneOrder(rows)).toMatchObject(refused("more than 1000 rows"));

  for (const depth of [52, 100_000]) {
    writeFiles(cwd, { "countersign.yml": `admins: ${nested(depth)}` });
    expect(await cli("manifest")).toMatchObject(refused("50 levels"));
  }
});

test("in the library: fan-out, nested workflows, supersteps, tokens, feedback, cards, Markdown, and a backlog behind the model", async () => {
  const { code, stdout, stderr } = await execute([process.execPath, `${ROOT}test/service/support/at-the-limits.js`], {
    cwd: folderWith({}),
    env: CAPPED,
  });
  expect([code, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toEqual({
    "1,000 branches that each ask a model": "completed: 1000 answers, 32 at once",
    "10,000 messages": "completed",
    "10,001 messages": expect.stringContaining("above 10000 (limits.width)"),
    "32 workflows deep": "completed",
    "33 workflows deep": expect.stringContaining("nested 32 deep at most"),
    "a value 100 levels deep": "completed",
    "a value 101 levels deep": expect.stringContaining("100 levels"),
    "a card of 1,000,000": "waiting",
    "a card of 1,000,001": expect.stringContaining("1000000"),
    "feedback of 100,000": "accepted",
    "feedback of 100,001": expect.stringContaining("100000 characters at most"),
    "100 supersteps": "completed",
    "1,000 supersteps": "completed",
    "1,001 supersteps": expect.stringContaining("limits.supersteps"),
    "a call after 200,000 tokens of a run": "completed",
    "a call after 1,999,999 tokens of a run": "completed",
    "a call after 2,000,000 tokens of a run": expect.stringContaining("limits.tokens is 2000000"),
    "a call after 5,000,000 tokens of the day": "completed",
    "a call after 49,999,999 tokens of the day": "completed",
    "a call after 50,000,000 tokens of the day": expect.stringContaining("limits.tokensPerDay is 50000000"),
    "Markdown 10 deep": "10 quotes around: Text",
    "Markdown 15 deep": "15 quotes around: Text",
    "Markdown 17 deep": "16 quotes around: > Text",
    "Markdown 100,000 deep": expect.stringMatching(/^16 quotes around: > > /),
    "a list item of 100 lines": "100 inside, 0 outside",
    "a list item of 2,000 lines": "2000 inside, 0 outside",
    "a list item of 2,001 lines": "2000 inside, 1 outside",
    "a list item of 100,000 lines": "2000 inside, 98000 outside",
    "2,000 runs behind a held model": "2000 completed",
  });
});

test("a file of 500 MB goes through the disk and not through memory, and a byte more is refused", async () => {
  const { code, stdout, stderr } = await execute([process.execPath, `${ROOT}test/service/support/large-file.js`], {
    cwd: folderWith({}),
    env: CAPPED,
  });
  expect([code, stderr]).toEqual([0, ""]);
  const { endings, residentMegabytes } = JSON.parse(stdout);
  expect(endings).toEqual([50_000_000, 500_000_000, expect.stringContaining("up to 500 MB")]);
  // The heap's cap does not cover buffers.
  expect(residentMegabytes).toBeLessThan(300);
});
