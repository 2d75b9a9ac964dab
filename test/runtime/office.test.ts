import { randomBytes } from "node:crypto";
import { executor, question, records, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { onInsert, sql, storedIn } from "../support/database.js";
import { gate, refunds, reviewOf, step, testRuntime } from "../support/runtime.js";
import { GENERAL, labels, testSlack, textOf } from "../support/slack.js";

const stock = records({ name: "stock", schema: z.int().min(0) });
const single = (run, extras = {}) => workflow({ name: "shop", start: step("work", run), ...extras }).build();

describe("records", () => {
  test("runs that compete for one never take more than there is, and it outlives them", async () => {
    const take = async (_, ctx) => {
      let got = false;
      await ctx.records(stock).update("tea", (left = 5) => {
        got = left > 0;
        return got ? left - 1 : left;
      });
      return got;
    };
    const t = await testRuntime([single(take)]);
    const runs = await Promise.all(Array.from({ length: 20 }, () => t.start(null)));
    expect(runs.filter(({ outputs }) => outputs[0])).toHaveLength(5);
    await t.restart();
    expect((await t.start(null)).outputs).toEqual([false]);
  });

  test("take the same keys on every database", async () => {
    const longest = randomBytes(1500).toString("base64");
    const put = (key, ctx) => ctx.records(stock).update(key, () => 1);
    const t = await testRuntime([single(put)]);
    expect((await t.start(longest)).outputs).toEqual([1]);
    for (const key of [`${longest}x`, "é".repeat(1001), "a\0"])
      expect((await t.start(key)).stall.message).toContain("at most 2000 bytes, and no NUL");
  });

  test("are listed by prefix across pages, and one that breaks the schema is refused with its batch", async () => {
    const { outputs } = await single(async (_, ctx) => {
      const book = ctx.records(stock);
      await book.setMany(
        ["a", "b", "c"].flatMap((shelf) => Array.from({ length: 700 }, (_, n) => [`${shelf}/${n}`, n])),
      );
      await book.setMany([["b/0", undefined]]);
      const refused = await book
        .setMany([
          ["b/1", 99],
          ["b/2", -1],
        ])
        .catch((error) => error.message);
      let sum = 0;
      for await (const [, count] of book.list("b/")) sum += count;
      return [sum, (await book.get("b/0")) ?? null, refused];
    }).run(null);
    expect(outputs).toEqual([
      [(699 * 700) / 2, null, expect.stringContaining('The record "b/2" of stock does not fit')],
    ]);
  });
});

test("a workflow's own settings are checked, defaulted and typed", async () => {
  const Settings = z.object({ window: z.int().default(30) });
  const flow = single((_, ctx) => ctx.settings(Settings), { settings: Settings });
  expect((await flow.run(null)).outputs).toEqual([{ window: 30 }]);
  expect((await flow.run(null, { settings: { shop: { window: 7, review: {} } } })).outputs).toEqual([{ window: 7 }]);
  await expect(flow.run(null, { settings: { shop: { window: "soon" } } })).rejects.toThrow("shop.window");
  await expect(flow.run(null, { settings: { shop: { widnow: 7 } } })).rejects.toThrow("widnow");
});

test("an input that is too long is refused without being cleaned", async () => {
  const seen = [];
  const start = executor({ id: "read", input: z.object({ text: z.string().max(10) }), run: (input) => input });
  const flow = workflow({ name: "shop", start, clean: (text) => seen.push(text) && "[gone]" }).build();
  await expect(flow.run({ text: "a long secret" })).rejects.toThrow(/^(?!.*secret).*10 characters/);
  expect([(await flow.run({ text: "secret" })).outputs, seen.includes("a long secret")]).toEqual([
    [{ text: "[gone]" }],
    false,
  ]);
});

test("what a workflow cleans is never stored, by whichever way it was typed", async () => {
  const review = reviewOf("review", z.string());
  const rewrite = step("rewrite", ({ feedback }) => feedback);
  const clean = (text) => text.replace(/secret\d/g, "[gone]");
  const flow = workflow({ name: "draft", start: review, clean })
    .edge(review.revised, rewrite)
    .edge(rewrite, review)
    .build();
  const t = await testSlack({ workflows: [flow] });
  // Freed pages are zeroed, so only a trigger can tell what passed through.
  await sql(t.database, "CREATE TABLE seen (payload TEXT)");
  for (const box of ["inbox", "outbox"]) await onInsert(t.database, box, "INSERT INTO seen VALUES (NEW.payload)");

  const card = await t.draft("a secret1");
  await t.reply(t.ben, card, "b secret2");
  await t.fillIn(t.ben, t.card(), "Revise", { feedback: "c secret3" });
  await t.ben.reply(GENERAL, card.ts, "d secret4", { deliver: false });
  await t.click(t.ben, t.card(), "Approve");
  await t.runtime.respond((await t.run()).requests[0].id, { decision: "revise", feedback: "e secret5", by: "U0BEN" });
  await t.runtime.start("draft", "f secret6", { by: "U0ANA" });
  await t.stop();
  const stored = await storedIn(t.database);
  expect(stored).not.toMatch(/secret\d/);
  for (const letter of "abcdef") expect(stored).toContain(`${letter} [gone]`);
});

test("ctx.tell reaches the thread or the requester once its step has succeeded, and a question can be one click", async () => {
  let attempts = 0;
  const review = reviewOf("review");
  const paid = question({ name: "paid", answer: z.object({}), askOf: "reviewers", button: "Mark paid" });
  const book = executor({
    id: "book",
    input: review.approved,
    retry: { attempts: 2 },
    run(_, ctx) {
      ctx.tell(`Booked at attempt ${++attempts}, <!channel>.`);
      ctx.tell("A word for you.", { to: "requester" });
      if (attempts === 1) throw new Error("not yet");
      return null;
    },
  });
  const settle = step("settle", async (_, ctx) => (await ctx.ask(paid, "Pay it by hand")).by);
  const t = await testSlack({
    workflows: [workflow({ name: "draft", start: review }).edge(review.approved, book).edge(book, settle).build()],
  });
  await t.click(t.ben, await t.draft(), "Approve");
  expect(
    t
      .cards()
      .flatMap(t.thread)
      .map((message) => [textOf(message), message.pings]),
  ).toEqual([["Booked at attempt 2, <!channel>.", []]]);
  expect(t.directMessages(t.ana).map(textOf)).toEqual(["About “our launch”\nA word for you."]);

  expect(labels(t.card())).toEqual(["Mark paid", "Decline"]);
  await t.reply(t.chloe, t.card(), "not paid yet");
  await t.click(t.ana, t.card(), "Mark paid");
  expect((await t.run()).status).toBe("waiting");
  await t.click(t.chloe, t.card(), "Mark paid");
  expect((await t.run()).outputs).toEqual(["U0CHLOE"]);
});

test("ctx.tell goes under the newest card that was shown, when a newer one was withdrawn unseen", async () => {
  const review = reviewOf("review");
  const book = step("book", (_, ctx) => ctx.tell("Booked.") ?? null);
  const flow = workflow({ name: "draft", start: review }).edge(review.approved, book).edge(book, reviewOf("second"));
  const t = await testSlack({ workflows: [flow.build()] });
  const slow = t.slack.fault("chat.postMessage", { hold: "after" });
  await t.ana.command(GENERAL, "/draft our launch");
  await t.slack.until(() => t.card());
  const { id, requests } = await t.run();
  await t.runtime.respond(requests[0].id, { decision: "approve", by: t.ben.id });
  await t.runtime.settled(id);
  await t.runtime.cancel(id, { by: t.ana.id });
  await t.done(slow.release());
  expect(t.cards().map((card) => t.thread(card).map(textOf))).toEqual([["Booked."]]);
});

test("what steps tell within one millisecond arrives in the order in which it was told", async () => {
  const review = reviewOf("review");
  const telling = (id) => step(id, (_, ctx) => [1, 2].map((number) => ctx.tell(`${id} ${number}`) ?? null));
  const [left, right] = [telling("left"), telling("right")];
  const flow = workflow({ name: "draft", start: review }).fanOut(review.approved, [left, right]);
  const t = await testSlack({ workflows: [flow.build()] });
  await t.click(t.ben, await t.draft(), "Approve");
  expect(t.thread(t.card()).map(textOf)).toEqual(["left 1", "left 2", "right 1", "right 2"]);
});

test("periodic work keeps its rhythm across restarts, and follows a run up once per key", async () => {
  let [turns, first] = [0, undefined];
  const periodic = {
    every: "1h",
    async run(office) {
      turns++;
      if (first)
        await Promise.all([office.followUp(first, "bounced", "again"), office.tell(first, "bounced", "It bounced.")]);
    },
  };
  // Nobody typed a follow-up's input, so it is not cleaned.
  const clean = (text) => text.replace("again", "[gone]");
  const flow = workflow({ name: "draft", start: reviewOf("review"), periodic, clean }).build();
  const t = await testSlack({ workflows: [flow] });
  const card = await t.draft();
  first = (await t.run()).id;
  for (let step = 0; step < 5; step++) {
    await t.after(1_800_000);
    await t.restart();
  }
  expect([turns, t.thread(card).map(textOf), t.cards().length]).toEqual([3, ["It bounced."], 2]);
  expect(await t.run()).toMatchObject({ parent: first, requester: "U0ANA", requests: [{ subject: "again" }] });
});

test("periodic work that a crash cut short waits for its next turn, since it may be what crashed", async () => {
  const cut = gate();
  let turns = 0;
  const run = async () => ++turns === 1 && cut.pass();
  const t = await testSlack({ workflows: [single(() => {}, { periodic: { every: "1h", run } })] });
  t.clock.advance(1000);
  await cut.reached;
  await t.restart();
  await t.after(1000);
  expect(turns).toBe(1);
  await t.after(3_600_000);
  expect(turns).toBe(2);
});

test("a workflow that reviews money starts nothing until it has approvers", async () => {
  const t = await testSlack({ workflows: [refunds().flow] });
  await t.done(t.ana.command(GENERAL, "/refund 5 --currency USD"));
  expect([t.lastNote(t.ana), await t.runtime.listRuns()]).toEqual([
    expect.stringContaining("workflows.refund.review.approvers"),
    [],
  ]);
});

test("a collection refuses a schema that would change a record at every reading, and not one that settles", async () => {
  const write = (schema, value) => {
    const start = step("write", async (_, ctx) => {
      const book = ctx.records(records({ name: "prices", schema }));
      await book.setMany([["tea", value]]);
      return book.get("tea");
    });
    return workflow({ name: "prices", start }).build().run(null);
  };
  const Cents = z.number().transform((dollars) => dollars * 100);
  await expect(write(Cents, 5)).rejects.toThrow("each time it is read");
  expect((await write(z.string().trim(), " five ")).outputs).toEqual(["five"]);
});
