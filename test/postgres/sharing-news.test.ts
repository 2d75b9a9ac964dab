import { once } from "node:events";
import { workflow } from "countersign";
import { expect, test } from "vitest";
import { eventsOf, testApi } from "../http/support.js";
import { sql } from "../support/database.js";
import { gate, step } from "../support/runtime.js";
import { addApp, eventually } from "./replicas.js";

/** Clients are served by one replica, and all the work is done by another. */
async function apart(options) {
  const t = await testApi(options);
  const worker = await addApp(t);
  const { driver, inbox, outbox } = t.app.engine;
  await Promise.all([driver, inbox, outbox].map(({ queue }) => queue.stop()));
  const LISTENERS = "FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN countersign'";
  return Object.assign(t, {
    worker,
    async dropListeners() {
      expect(await sql(t.database, `SELECT pg_terminate_backend(pid, 10000) ${LISTENERS}`)).toHaveLength(2);
      await eventually(() => sql(t.database, `SELECT 1 ${LISTENERS} AND state = 'idle'`)).toHaveLength(2);
    },
  });
}

const CONNECTIONS = [
  ["", () => {}],
  [", after the listening connections have dropped", (t) => t.dropListeners()],
];

test.each(CONNECTIONS)("a long-poll hears of an approval on another replica%s", async (_, disturb) => {
  const t = await apart();
  const answer = t.ci.read(`/reviews/${await t.ci.ask()}?wait=60`);
  await t.holding(1);
  await disturb(t);
  await t.ben.click(await t.slack.until(() => t.reviewCard()), "Approve");
  expect(await answer).toMatchObject({ status: "approved", by: ["U0BEN"] });
});

test.each(CONNECTIONS)("a stream gets all of another replica's live text, before its outcome%s", async (_, disturb) => {
  const writing = gate();
  const t = await apart({ script: () => writing.pass() });
  const { body } = await t.ci.call("POST", "/runs", { workflow: "draft", input: { topic: "our launch" } });
  const events = eventsOf(await t.ci.follow(body.id), ({ type }) => type === "run.waiting");
  await Promise.all([writing.reached, t.holding(1)]);
  await disturb(t);
  // More than one notification holds.
  const text = "Grüße aus Köln. ".repeat(40).trim();
  writing.open(text);
  expect((await events).flatMap((event) => (event.type === "text" ? event.text : [])).join("")).toBe(text);
});

/** A run whose step goes on until it is stopped. */
async function endless() {
  const begun = gate();
  let stopped: Promise<unknown>;
  const only = step("only", (_, { signal }) => {
    stopped = once(signal, "abort");
    return begun.pass();
  });
  const t = await apart({ workflows: [workflow({ name: "endless", start: only }).build()] });
  const { body } = await t.ci.call("POST", "/runs", { workflow: "endless", input: "" });
  await begun.reached;
  return { t, id: body.id, stopped };
}

test("a cancellation stops the step on another replica", async () => {
  const { t, id, stopped } = await endless();
  await t.ci.call("POST", `/runs/${id}/cancel`);
  expect((await stopped)[0].target.reason).toMatchObject({ message: "The run has ended." });
});

test("a revocation that another replica deals with ends a long-poll", async () => {
  const t = await apart();
  const answer = t.ci.get(`/reviews/${await t.ci.ask()}?wait=60`);
  await t.holding(1);
  await t.cli("tokens revoke ci");
  t.worker.engine.outbox.kick("revocations");
  expect((await answer).status).toBe(401);
});

// The command line announces nothing and the clock stands still, so only the look after reconnecting can find these.
test("a cancellation that went unheard stops the step and ends the stream, once the connection is back", async () => {
  const { t, id, stopped } = await endless();
  const events = eventsOf(await t.ci.follow(id));
  await t.holding(1);
  await t.cli(`runs cancel ${id}`);
  await Promise.all([t.dropListeners(), stopped]);
  expect((await events).at(-1).type).toBe("run.cancelled");
});

test("a revocation that went unheard ends a stream, once the connection is back", async () => {
  const t = await apart();
  const { id } = (await t.ci.call("POST", "/runs", { workflow: "draft", input: { topic: "our launch" } })).body;
  await t.runtime.settled(id);
  const stream = await t.ci.follow(id);
  await t.holding(1);
  await t.cli("tokens revoke ci");
  await Promise.all([t.dropListeners(), expect(stream.text()).resolves.toContain("run.started")]);
});
