import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fakeClock } from "countersign/testing";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFiles } from "../cli/support.js";
import { tempDir } from "../support/runtime.js";
import { factsOf, receiver, SECRET, testDraft } from "./support.js";

const topic = "our launch";
const TEXT = '# Größe & "co"\r\n\r\n• tab\there 🎉 \n\n\n<!channel>\n';

beforeEach(() => void vi.stubEnv("HOOK_SECRET", SECRET));
afterEach(() => vi.unstubAllEnvs());

/** With a folder and a webhook. The clock starts at the real time, which the verifier holds a signature against. */
async function everywhere({ answers = [], ...options } = {}) {
  const hook = await receiver(...answers);
  const folder = join(tempDir(), "out");
  const settings = { folder, webhook: hook.webhook };
  const t = await testDraft({ settings, clock: fakeClock({ start: new Date() }), ...options });
  const saved = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  return Object.assign(t, hook, { folder, settings, saved });
}

test("the approved version reaches every destination on the card, byte for byte", async () => {
  const t = await everywhere();
  let run = await t.answer(await t.start({ topic }), "revise", { feedback: "more" });
  run = await t.answer(run, "edit", { text: TEXT });
  const facts = factsOf(run);
  expect([t.published, t.deliveries, existsSync(t.folder)]).toEqual([[], [], false]);
  await t.restart();
  expect(await t.answer(run, "approve")).toMatchObject({ status: "completed", outputs: [{ topic, text: TEXT }] });

  expect([readFileSync(facts.Folder), t.saved().length]).toEqual([Buffer.from(TEXT), 1]);
  expect(t.published).toMatchObject([{ channel: "C0NEWS", body: TEXT }]);
  expect(t.deliveries.map(({ body, headers }) => new Webhook(SECRET).verify(body, headers))).toMatchObject([
    { type: "draft.published", data: { run: run.id, version: 3, text: TEXT } },
  ]);
  expect(facts.Webhook).toBe(`${t.origin}/…`);
  expect(JSON.stringify([run, await t.runtime.audit(run.id)])).not.toMatch(/t0ken|s3cret|whsec/);
});

test("a rejected draft goes nowhere", async () => {
  const t = await everywhere();
  await t.answer(await t.start({ topic }), "reject");
  expect([t.published, t.deliveries, existsSync(t.folder)]).toEqual([[], [], false]);
});

test("texts of one title get a file each, inside the folder whatever the title", async () => {
  const t = await everywhere();
  for (const text of ["one", "two"]) await t.answer(await t.start({ topic: "../../..\\etc/x\0", text }), "approve");
  expect([t.saved().sort(), readdirSync(join(t.folder, ".."))]).toEqual([["one", "two"], ["out"]]);
  expect(new Set(t.deliveries.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
});

test("a file in the way is not replaced, and holds up nothing else", async () => {
  const t = await everywhere();
  await t.answer(await t.start({ topic, text: "first" }), "approve");
  const run = await t.start({ topic, text: "second" });
  writeFileSync(factsOf(run).Folder, "someone else's");
  expect((await t.answer(run, "approve")).stall.message).toContain("EEXIST");
  expect([t.saved().sort(), t.published.length, t.deliveries.length]).toEqual([["first", "someone else's"], 2, 2]);
  rmSync(factsOf(run).Folder);
  expect((await t.advance(run.id, "1m")).status).toBe("completed");
  expect([t.saved().sort(), t.published.length, t.deliveries.length]).toEqual([["first", "second"], 2, 2]);
});

test("a webhook that fails is sent again under one id, follows no redirect, and repeats nothing else", async () => {
  const answers = [
    (response) => response.destroy(),
    (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
    (response) => response.writeHead(503).end(),
  ];
  const t = await everywhere({ answers });
  const { id, stall } = await t.answer(await t.start({ topic }), "approve");
  expect([stall.message, t.saved().length, t.published.length]).toEqual([expect.stringContaining("503"), 1, 1]);
  rmSync(t.folder, { recursive: true });
  await t.restart();
  expect((await t.advance(id, "1m")).status).toBe("completed");
  const sent = t.deliveries.map(({ path, headers, body }) => [
    path,
    headers["webhook-id"],
    new Webhook(SECRET).verify(body, headers),
  ]);
  expect(sent).toEqual(Array(4).fill(sent[0]));
  expect([existsSync(t.folder), t.published.length]).toEqual([false, 1]);
});

test("a file that an interrupted attempt had already saved is recognised", async () => {
  const t = await everywhere();
  const run = await t.start({ topic, text: TEXT });
  const path = factsOf(run).Folder;
  writeFiles(t.folder, { [basename(path)]: TEXT, [`.${basename(path)}.partial`]: "# Gr" });
  expect([(await t.answer(run, "approve")).status, t.saved()]).toEqual(["completed", [TEXT]]);
});

test("410 Gone is not tried again unasked", async () => {
  const t = await everywhere({ answers: [(response) => response.writeHead(410).end()] });
  const { id } = await t.answer(await t.start({ topic }), "approve");
  expect([(await t.advance(id, "1d")).status, t.deliveries.length]).toEqual(["stalled", 1]);
});

test("configuration changed after the card moves nothing", async () => {
  const t = await everywhere();
  const run = await t.start({ topic });
  const other = await receiver();
  Object.assign(t.settings, { folder: join(t.folder, "other"), webhook: other.webhook, attach: ["md"] });
  await t.restart();
  expect((await t.answer(run, "approve")).stall.message).toContain("no longer the one that was approved");
  t.settings.webhook = t.webhook;
  await t.advance(run.id, "1m");
  expect([t.saved(), t.published[0].files, t.deliveries.length, other.deliveries]).toEqual([
    ["Written text 1."],
    [],
    1,
    [],
  ]);
});

test.each([
  ["", "HOOK_SECRET is not set"],
  ["not base64!", "HOOK_SECRET must hold"],
])(
  "with the secret %j nothing is sent, and the run says why and goes on once it is mended",
  async (secret, message) => {
    vi.stubEnv("HOOK_SECRET", secret);
    const t = await everywhere();
    const { id, stall } = await t.answer(await t.start({ topic }), "approve");
    expect([stall.message, t.deliveries]).toEqual([expect.stringContaining(message), []]);
    vi.stubEnv("HOOK_SECRET", SECRET);
    await t.restart();
    expect([(await t.advance(id, "1m")).status, t.deliveries.length]).toEqual(["completed", 1]);
  },
);

test("a rehearsal sends no webhook and saves no file", async () => {
  const t = await everywhere({ rehearsal: true });
  const run = await t.start({ topic });
  expect(Object.values(factsOf(run)).filter((value) => value.endsWith("(skipped in a rehearsal)"))).toHaveLength(2);
  expect([(await t.answer(run, "approve")).status, t.deliveries, existsSync(t.folder)]).toEqual([
    "completed",
    [],
    false,
  ]);
});
