import Sqlite from "better-sqlite3";
import { agent, tool, workflow } from "countersign";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { CONSOLE_ENDPOINTS } from "../../src/http/console/index.js";
import { revokeToken } from "../../src/http/tokens.js";
import { notSqlite } from "../support/database.js";
import { addRuns } from "../support/many-runs.js";
import { step } from "../support/runtime.js";
import { eventsOf, testApi } from "./support.js";

const send = (t, { token }, path, body = undefined, headers = {}) =>
  fetch(`${t.url}/console/api${path}`, {
    method: body ? "POST" : "GET",
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
const read = async (...args) => (await send(...args)).json();

test("every route refuses no token, a revoked one, and one without the scope", async () => {
  const t = await testApi();
  const [revoked, narrow] = [await t.caller("old", ["admin"]), await t.caller("narrow", ["reviews"])];
  await revokeToken(t.app.engine, "old", "test");
  for (const { method, path } of CONSOLE_ENDPOINTS) {
    const status = async (caller) =>
      (await send(t, caller, path.replace(/:\w+/g, "1"), method === "post" ? {} : undefined)).status;
    expect([path, await status({}), await status(revoked), await status(narrow)]).toEqual([path, 401, 401, 403]);
  }
});

test("a run's steps and versions are for its own caller and for admins", async () => {
  const t = await testApi();
  const id = await t.ci.start();
  const callers = [t.ci, await t.caller("boss", ["admin"]), await t.caller("other")];
  for (const { path } of CONSOLE_ENDPOINTS.filter((each) => each.path.startsWith("/runs/"))) {
    const answers = callers.map((caller) => send(t, caller, path.replace(":id", id).replace(":ordinal", "1")));
    expect([path, ...(await Promise.all(answers)).map(({ status }) => status)]).toEqual([path, 200, 200, 404]);
  }
});

test("a long run's steps come in pages, each step once", async () => {
  const count = step("count", (n) => n + 1);
  const flow = workflow({ name: "loop", start: count })
    .edge(count, count, { when: (n) => n < 120 })
    .build();
  const t = await testApi({ workflows: [flow] });
  const id = await t.ci.start("loop", 0);
  const pages = [await read(t, t.ci, `/runs/${id}/steps`)];
  while (!pages.at(-1).isLast) pages.push(await read(t, t.ci, `/runs/${id}/steps?after=${pages.at(-1).until}`));
  expect(pages).toHaveLength(3);
  expect(pages.flatMap(({ steps }) => steps.map(({ input }) => input))).toEqual([...Array(120).keys()]);
});

test("a form's fault names its field, and sending a form twice starts one run", async () => {
  const start = step("order", (order) => order, { input: z.object({ item: z.string(), count: z.int().min(1) }) });
  const t = await testApi({ workflows: [workflow({ name: "order", start }).build()] });
  const submit = (count) =>
    read(t, t.ci, "/workflows/order/runs", { entries: { item: ["chairs"], count } }, { "idempotency-key": "k" });
  expect(await submit("0")).toMatchObject({ field: "count" });
  const { id } = await submit("3");
  expect(await submit("3")).toEqual({ id });
  expect((await t.runtime.settled(id)).outputs).toEqual([{ item: "chairs", count: 3 }]);
});

test("the chat is for admins, runs no tool that needs approval, and keeps a rehearsal one", async () => {
  const wipe = vi.fn(() => "wiped");
  const tools = [
    tool({ name: "wipe", description: "Wipes", input: z.object({}), needsApproval: true, run: wipe }),
    tool({
      name: "where",
      description: "Says where",
      needsApproval: false,
      input: z.object({}),
      run: (_, ctx) => `rehearsal: ${ctx.rehearsal}`,
    }),
  ];
  const helper = agent({ name: "helper", instructions: "Help.", tools });
  const script = ({ messages }) =>
    messages.at(-1).role === "tool" ? "I could not." : { toolCalls: [{ name: "wipe" }, { name: "where" }] };
  const t = await testApi({ script, workflows: [workflow({ name: "help", start: helper, agents: [helper] }).build()] });
  t.app.engine.options.rehearsal = true;
  const admin = await t.caller("boss", ["admin"]);
  const chat = (caller, name) => send(t, caller, "/workflows/help/chat", { agent: name, messages: "Wipe it" });

  expect([(await chat(t.ci, "helper")).status, (await chat(admin, "nobody")).status]).toEqual([403, 404]);
  expect((await read(t, t.ci, "/catalogue")).workflows[0].agents).toEqual([]);
  const events = await eventsOf(await chat(admin, "helper"));
  expect(wipe).not.toHaveBeenCalled();
  expect(events).toContainEqual(expect.objectContaining({ type: "declined", title: expect.stringContaining("wipe") }));
  expect(
    events
      .at(-1)
      .session.slice(2)
      .map(({ content }) => content),
  ).toEqual([expect.stringContaining("Decisions are made in Slack"), "rehearsal: true", "I could not."]);
  expect(await t.runtime.listRuns()).toEqual([]);
});

test.skipIf(notSqlite)(
  "among 100,000 runs, each page of each list reads its own rows, from an index and in order",
  async () => {
    const t = await testApi();
    const admin = await t.caller("boss", ["admin"]);
    addRuns(t.database, 100_000);
    const query = vi.spyOn(t.app.engine.db, "query");
    const db = new Sqlite(t.database, { readonly: true });
    onTestFinished(() => db.close());

    for (const filter of ["", "status=waiting", "workflow=rare", "workflow=rare&status=completed", "stalled=true"]) {
      const { next } = await admin.read(`/runs?${filter}`);
      query.mockClear();
      expect((await admin.read(`/runs?${filter}&cursor=${next}`)).runs).toHaveLength(50);
      const rows = await Promise.all(query.mock.results.map(({ value }) => value));
      expect(rows.flat().length).toBeLessThan(filter.startsWith("stalled") ? 210 : 60);
      const plans = query.mock.calls.flatMap(([sql, params]) => db.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(...params));
      expect(plans.map(({ detail }) => detail).filter((detail) => /SCAN runs|TEMP B-TREE/.test(detail))).toEqual([]);
    }
  },
);
