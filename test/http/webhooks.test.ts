import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/http/server.js";
import approval from "../../workflows/approval/index.js";
import { countersign, folderWith } from "../cli/support.js";
import { labels, NEWS, textOf } from "../support/slack.js";
import { DEPLOY, LOCAL, testApi } from "./support.js";

const SECRET = `whsec_${randomBytes(24).toString("base64")}`;

async function withReceiver({ policies, ...options } = {}) {
  const receiver = { status: 204, got: [] };
  const { url, close } = await serve(LOCAL, async (request, response) => {
    const body = await text(request).catch(() => undefined);
    // The end of a test can cut a delivery short.
    if (body === undefined) return;
    receiver.got.push({ headers: request.headers, body, ...JSON.parse(body) });
    if (receiver.status) response.writeHead(receiver.status, { "retry-after": "1" }).end();
  });
  onTestFinished(close);
  const t = await testApi({
    workflows: [approval],
    own: { webhooks: { ci: { url, secret: { env: "CI_SECRET" } } }, policies },
    env: { CI_SECRET: SECRET },
    review: { expireAfter: "1d" },
    ...options,
  });
  return { t, receiver, id: await t.ci.ask({ ...DEPLOY, webhook: "ci" }) };
}

test.each([
  ["approved", (t) => t.click(t.ben, t.reviewCard(), "Approve")],
  ["revise", (t) => t.reply(t.ben, t.reviewCard(), "shorter")],
  ["rejected", (t) => t.reply(t.ben, t.reviewCard(), "reject")],
  ["expired", (t) => t.after(86_400_000)],
  ["cancelled", (t, id) => t.cli(`runs cancel ${id}`)],
])("one signed webhook says %s, as the API does", async (status, end) => {
  const { t, receiver, id } = await withReceiver();
  await end(t, id);
  await t.after(1000);
  await t.after(1000);

  expect(receiver.got).toMatchObject([{ type: `review.${status}` }]);
  const [{ headers, body, data }] = receiver.got;
  expect(data).toEqual(await t.ci.read(`/reviews/${id}`));
  const sentAt = new Date(headers["webhook-timestamp"] * 1000);
  expect(headers["webhook-signature"]).toBe(new Webhook(SECRET).sign(headers["webhook-id"], sentAt, body));
});

test("a failing webhook is in the stalled list, and is sent the same, in order, after a restart", async () => {
  const { t, receiver, id } = await withReceiver({ admins: ["U0ANA"] });
  receiver.status = 500;
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.ci.submit(id, 2, { ...DEPLOY, body: "Shorter." });
  await t.click(t.ben, t.reviewCard(), "Approve");
  for (let tries = 0; tries < 3; tries++) await t.after(10_000);
  expect(textOf(t.reviewCard())).toContain("Approved");
  expect((await t.ci.read("/runs?stalled=true")).runs).toMatchObject([{ id, trouble: { cause: "webhook" } }]);
  expect(await t.countersign(t.ana, "stalled")).toContain("The webhook answered 500");
  expect((await (await t.caller("other")).read("/runs?stalled=true")).runs).toEqual([]);

  receiver.status = 200;
  await t.restart();
  await t.quiet();
  const last = receiver.got.pop();
  expect(last.data).toMatchObject({ status: "approved", version: 2, body: "Shorter." });
  expect(receiver.got[0].data).toMatchObject({ status: "revise", version: 1, ...DEPLOY });
  expect(new Set(receiver.got.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
  expect(last.headers["webhook-id"]).not.toBe(receiver.got[0].headers["webhook-id"]);
  expect((await t.ci.read("/runs?stalled=true")).runs).toEqual([]);
});

test.each([undefined, "whsec_", "not base64!"])("the app does not start with the secret %s", async (value) => {
  const { url, close } = await serve(LOCAL, (_request, response) =>
    response.end('{"ok":false,"error":"invalid_auth"}'),
  );
  onTestFinished(close);
  const webhooks = { ci: { url, secret: { env: "CI_SECRET" } } };
  const cwd = folderWith({ "countersign.yml": JSON.stringify({ workflows: { approval: { webhooks } } }) });
  const slack = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_SIGNING_SECRET: "secret", SLACK_API_URL: url };
  const env = {
    ...slack,
    OPENAI_API_KEY: "key",
    OPENAI_BASE_URL: url,
    OPENAI_MODEL: "model",
    HOST: LOCAL.host,
    PORT: "0",
    CI_SECRET: value,
  };
  const { code, stdout, stderr } = await countersign("start", { cwd, env });
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/workflows.approval.webhooks.ci .*CI_SECRET/)]);
});

test("a rejection during a revision follows the revise, which stays as it was", async () => {
  const { t, receiver } = await withReceiver();
  receiver.status = 500;
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.reply(t.chloe, t.reviewCard(), "reject: too late");
  receiver.status = 204;
  await t.after(60_000);
  expect(receiver.got.pop().data).toMatchObject({ status: "rejected", by: ["U0CHLOE"], feedback: "too late" });
  for (const { data } of receiver.got)
    expect(data).toMatchObject({ status: "revise", by: ["U0BEN"], feedback: "shorter" });
});

test("forgetting a review erases its key and its unsent webhooks", async () => {
  const { t, receiver } = await withReceiver();
  receiver.status = 500;
  const { id } = (await t.ci.post("/reviews", { ...DEPLOY, webhook: "ci" }, { "idempotency-key": "k" })).body;
  await t.click(t.ben, t.reviewCard(), "Approve");
  const stored = () =>
    t.app.engine.db.query(
      "SELECT 1 FROM idempotency_keys WHERE run_id = ? UNION ALL SELECT 1 FROM outbox WHERE run_id = ?",
      [id, id],
    );
  expect(await stored()).toHaveLength(2);
  expect((await t.cli(`runs forget ${id}`)).code).toBe(0);
  expect(await stored()).toEqual([]);
  expect((await t.ci.get(`/reviews/${id}`)).status).toBe(410);
});

test("a rehearsal sends no webhook", async () => {
  const { t, receiver, id } = await withReceiver({ rehearsal: true });
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect((await t.ci.read(`/reviews/${id}`)).status).toBe("approved");
  expect(receiver.got).toEqual([]);
});

test("a receiver that never answers does not hold cards up", async () => {
  // In a channel of its own, the last card does not have to wait for a turn that only the clock would bring.
  const { t, receiver } = await withReceiver({ policies: { news: { channel: NEWS } } });
  receiver.status = undefined;
  const ask = async (review) => (await t.ci.call("POST", "/reviews", review)).body.id;
  const ids = await Promise.all(Array.from({ length: 70 }, () => ask({ ...DEPLOY, webhook: "ci" })));
  await t.quiet();
  await Promise.all(ids.map((id) => t.runtime.cancel(id, { by: "U0ANA" })));
  await ask({ title: "One more?", policy: "news" });
  const card = await t.slack.until(() => t.cards(NEWS).find((each) => textOf(each).includes("One more?")));
  expect(labels(card)).toContain("Approve");
});
