import { once } from "node:events";
import { get } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { executor, humanReview, question, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { RunPage, RunView } from "../../src/http/api/run-schemas.js";
import { notSqlite } from "../support/database.js";
import { gate } from "../support/runtime.js";
import { labels, REVIEW, textOf } from "../support/slack.js";
import { DEPLOY, eventsOf, testApi } from "./support.js";

const DRAFT = { workflow: "draft", input: { topic: "our launch" } };
const oneStep = (name, run) => workflow({ name, start: executor({ id: "only", input: z.string(), run }) }).build();

test("a run started over HTTP gets its card and is published, and Slack is never asked about the program", async () => {
  const t = await testApi({ review: { remindAfter: "1h", expireAfter: "3h" } });
  const asked = [];
  const call = t.app.desk.api.call.bind(t.app.desk.api);
  t.app.desk.api.call = (method, args, ...rest) => {
    asked.push(JSON.stringify(args));
    return call(method, args, ...rest);
  };
  const id = await t.ci.start();
  expect(RunView.parse(await t.ci.read(`/runs/${id}`))).toMatchObject({
    status: "waiting",
    requests: [{ version: 1 }],
  });
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect(t.published()).toEqual([expect.stringContaining("Draft number 1")]);

  const expiring = await t.ci.start();
  for (const pause of [3_600_000, 60_000, 7_200_000, 60_000]) await t.after(pause);
  expect((await t.ci.read(`/runs/${expiring}`)).status).toBe("expired");
  expect(asked.filter((args) => args.includes("token:"))).toEqual([]);
  expect(t.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
});

test("what would be put to the requester goes to the reviewers", async () => {
  const which = question({ name: "which", answer: z.string() });
  const preview = humanReview({
    id: "look",
    subject: z.string(),
    show: (body) => ({ title: "Look", body }),
    preview: true,
  });
  const workflows = [
    oneStep("asks", (text, ctx) => ctx.ask(which, text)),
    workflow({ name: "previews", start: preview }).build(),
  ];
  const t = await testApi({ workflows });
  const id = await t.ci.start("asks", "Which order?");
  await t.reply(t.ben, t.reviewCard(), "A-1");
  expect((await t.ci.read(`/runs/${id}`)).outputs).toEqual([{ value: "A-1", by: "U0BEN" }]);
  await t.ci.start("previews", "A text");
  expect(labels(t.reviewCard())).toEqual(["Approve", "Reject"]);
});

test("with no channel, or no approvers for money, nothing starts and the key is named", async () => {
  const show = () => ({ title: "Pay?", body: "" });
  const pay = humanReview({ id: "pay", subject: z.number(), show, amount: (value) => ({ value, currency: "USD" }) });
  const workflows = [oneStep("plain", String), workflow({ name: "pay", start: pay }).build()];
  const t = await testApi({ workflows, review: { channel: undefined } });
  for (const [name, input, key] of [
    ["plain", "", "channel"],
    ["pay", 5, "approvers"],
  ]) {
    const { status, body } = await t.ci.post("/runs", { workflow: name, input });
    expect([status, body.detail]).toEqual([422, expect.stringContaining(`workflows.${name}.review.${key}`)]);
  }
  expect(await t.runtime.listRuns()).toEqual([]);
});

test.each([
  ["/runs", DRAFT, { ...DRAFT, input: { topic: "other" } }],
  ["/reviews", DEPLOY, { title: "Other?" }],
])(
  "an Idempotency-Key on %s holds across races and restarts, for one token and one body",
  async (path, body, other) => {
    const t = await testApi();
    const key = { "idempotency-key": "release-1.4" };
    const answers = await Promise.all(Array.from({ length: 8 }, () => t.ci.post(path, body, key)));
    await t.restart();
    answers.push(await t.ci.post(path, body, key));
    expect(new Set(answers.map((answer) => `${answer.status} ${answer.body.id}`)).size).toBe(1);
    expect(t.cards(REVIEW)).toHaveLength(1);
    expect(await t.ci.post(path, other, key)).toMatchObject({ status: 422, body: { code: "key-reused" } });
    expect((await (await t.caller("other")).post(path, other, key)).status).toBe(201);
  },
);

test("cursors lead through every filter, and a token's lists read only its own index", async () => {
  const t = await testApi();
  const ids = [await t.ci.ask(), await t.ci.start(), await t.ci.ask(), await t.ci.start(), await t.ci.ask()];
  await t.ci.post(`/runs/${ids[2]}/cancel`);
  await t.after(2 * 86_400_000);
  const { db } = t.app.engine;
  const query = db.query.bind(db);
  const plans = new Set();
  db.query = async (sql, params) => {
    if (!notSqlite && /FROM runs .*ORDER BY/.test(sql))
      for (const { detail } of await query(`EXPLAIN QUERY PLAN ${sql}`, params)) plans.add(detail);
    return query(sql, params);
  };
  async function listed(filter, cursor) {
    const { runs, next } = RunPage.parse(
      await t.ci.read(`/runs?limit=2&${filter}${cursor ? `&cursor=${cursor}` : ""}`),
    );
    return [...runs.map(({ id }) => ids.indexOf(id)), ...(next ? await listed(filter, next) : [])];
  }
  expect(await listed("")).toEqual([4, 3, 2, 1, 0]);
  expect(await listed("status=waiting")).toEqual([4, 3, 1, 0]);
  expect(await listed("workflow=approval")).toEqual([4, 2, 0]);
  expect(await listed("workflow=approval&status=waiting")).toEqual([4, 0]);
  expect(await listed("stalled=true")).toEqual([0, 1, 3, 4]);
  expect(await listed("stalled=true&workflow=draft")).toEqual([1, 3]);
  if (notSqlite) return;
  expect(plans.size).toBeGreaterThan(0);
  for (const plan of plans) expect(plan).toMatch(/INDEX runs_by_program\w* \(requester=\?/);
});

test.skipIf(notSqlite)("a run that no token started is in no index of the API's", async () => {
  const t = await testApi();
  await t.done(t.runtime.start("draft", DRAFT.input, { by: "U0ANA" }));
  const filled = await t.app.engine.db.query(
    "SELECT DISTINCT name FROM dbstat JOIN pragma_index_list('runs') USING (name) WHERE ncell > 0 AND origin = 'c'",
  );
  expect(filled).toEqual([{ name: "runs_by_status" }]);
});

test("a stalled run is retried, and resumed from a checkpoint on a new card", async () => {
  const t = await testApi({ script: [new Error("Down"), "First text.", "Second text."] });
  const id = await t.ci.start();
  expect((await t.ci.read(`/runs/${id}`)).status).toBe("stalled");
  expect((await t.ci.post(`/runs/${id}/retry`, { repeatEffect: true })).status).toBe(400);
  expect((await t.ci.post(`/runs/${id}/retry`)).status).toBe(200);
  expect((await t.ci.post(`/runs/${id}/retry`)).body).toMatchObject({ status: 409, code: "not-stalled" });

  const { checkpoints } = await t.ci.read(`/runs/${id}/checkpoints`);
  const { body } = await t.ci.post(`/runs/${id}/resume`, { from: checkpoints[0].step });
  expect(body).toMatchObject({ parent: id, requester: "token:ci" });
  expect((await t.ci.read(`/runs/${id}`)).status).toBe("cancelled");
  expect(textOf(t.reviewCard())).toContain("Second text.");
});

test("events go on after Last-Event-ID across a restart, with none lost or repeated", async () => {
  const t = await testApi();
  const id = await t.ci.start();
  const first = eventsOf(await t.ci.follow(id));
  await t.holding(1);
  await t.restart();
  await t.reply(t.ben, t.reviewCard(), "shorter");
  const second = eventsOf(await t.ci.follow(id, (await first).at(-1).id));
  await t.click(t.ben, t.reviewCard(), "Approve");

  const events = [...(await first), ...(await second)];
  const stored = events.filter((event) => event.id);
  expect(stored.map((event) => [Number(event.id), event.type])).toEqual(
    (await t.runtime.audit(id)).map(({ seq, kind }) => [seq, kind]),
  );
  expect(stored).toContainEqual(expect.objectContaining({ decision: "revise", feedback: "shorter", by: "U0BEN" }));
  expect(events).toContainEqual(expect.objectContaining({ type: "executor.started", id: undefined }));
  expect((await t.ci.follow(id, stored.at(-1).id)).status).toBe(204);
});

test("a reader that does not read is not buffered for, and later gets every stored event", async () => {
  const ending = gate();
  const t = await testApi({ workflows: [oneStep("slow", () => ending.pass())] });
  const { id } = (await t.ci.call("POST", "/runs", { workflow: "slow", input: "" })).body;
  const [reader] = await once(
    get(`${t.url}/api/v1/runs/${id}/events`, { headers: { authorization: `Bearer ${t.ci.token}` } }),
    "response",
  );
  await t.holding(1);

  const text = "x".repeat(50_000);
  for (let piece = 0; piece < 1000; piece++) {
    t.app.engine.events.emit(id, { type: "text", node: "only", agent: "writer", text });
    await nextTurn();
  }
  ending.open();
  await t.quiet();
  expect(t.responses.at(-1).writableLength).toBeGreaterThan(0);
  expect(t.responses.at(-1).writableLength).toBeLessThan(400_000);
  expect(
    Buffer.concat(await reader.toArray())
      .toString()
      .match(/(?<=^id: \d+\nevent: ).*/gm),
  ).toEqual(["run.started", "run.completed"]);
});
