import { agent, executor, humanReview, question, tool, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { gate, reviewOf, step } from "../support/runtime.js";
import { GENERAL, labels, REVIEW, testSlack, textOf } from "../support/slack.js";

const Trip = z.object({
  city: z.string(),
  nights: z.int().min(1),
  leaving: z.iso.date(),
  seat: z.enum(["aisle", "window"]).default("window"),
  hotel: z.boolean(),
  extras: z.array(z.enum(["car", "visa"])).optional(),
});
const typed = { City: "Oslo", Nights: "2", Leaving: "2030-03-01", Hotel: "Yes", Extras: ["visa"] };
const expected = { city: "Oslo", nights: 2, leaving: "2030-03-01", seat: "window", hotel: true, extras: ["visa"] };

test("a workflow's input schema becomes its form, with what was typed filled in", async () => {
  const t = await testSlack({
    workflows: [workflow({ name: "trip", start: executor({ id: "book", input: Trip, run: (trip) => trip }) }).build()],
  });
  await t.ana.command(GENERAL, "/trip Oslo");
  await t.slack.until(() => t.ana.modal());
  const { City: _, ...rest } = typed;
  expect((await t.ana.submit({ ...rest, Nights: "0" })).body.errors).toEqual({
    nights: expect.stringContaining("Nights is not valid"),
  });
  await t.done(t.ana.submit(rest));
  expect((await t.run()).outputs).toEqual([expected]);
  expect(t.directMessages(t.ana).map(textOf).join("\n")).toMatch(/“Oslo” is completed.*"nights": 2/s);
});

test("a question becomes a form, and reaches a requester who cannot see the review channel", async () => {
  const details = question({ name: "details", answer: Trip });
  const flow = workflow({
    name: "trip",
    start: step("ask", async (_, ctx) => (await ctx.ask(details, "Where to?")).value),
  }).build();
  const t = await testSlack({ workflows: [flow], review: { channel: REVIEW } });
  await t.done(t.ana.command(GENERAL, "/trip please"));
  const [card] = t.directMessages(t.ana);
  expect([labels(card), t.cards(REVIEW)]).toEqual([["Answer", "Decline"], []]);
  await t.openModal(t.ana, card, "Answer");
  await t.restart();
  await t.done(t.ana.submit(typed));
  expect((await t.run()).outputs).toEqual([expected]);
  expect(textOf(t.directMessages(t.ana)[0])).toMatch(/Answered.*Oslo/s);
});

test("a question with one field can be answered in its thread", async () => {
  const nights = question({ name: "nights", answer: z.int() });
  const t = await testSlack({
    workflows: [
      workflow({
        name: "trip",
        start: step("ask", async (_, ctx) => (await ctx.ask(nights, "How many nights?")).value),
      }).build(),
    ],
  });
  await t.done(t.ana.command(GENERAL, "/trip please"));
  await t.reply(t.ana, t.card(), "a few");
  expect(t.lastNote(t.ana)).toContain("must be a plain number");
  await t.reply(t.ana, t.card(), "3");
  expect((await t.run()).outputs).toEqual([3]);
});

test("an answer that comes too late is given back", async () => {
  const why = question({ name: "why", answer: z.string() });
  const t = await testSlack({
    workflows: [workflow({ name: "draft", start: step("ask", (_, ctx) => ctx.ask(why, "Why?")) }).build()],
  });
  await t.openModal(t.ana, await t.draft(), "Answer");
  await t.countersign(t.ana, `cancel ${(await t.run()).id}`);
  await t.done(t.ana.submit({ input: "A long and careful answer" }));
  expect(t.lastNote(t.ana)).toMatch(/already withdrawn.*A long and careful answer/s);
});

test("reviews that are open at the same time have a card each", async () => {
  const start = step("start", (text) => text);
  const t = await testSlack({
    workflows: [
      workflow({ name: "both", start })
        .fanOut(start, [reviewOf("legal"), reviewOf("brand")])
        .build(),
    ],
  });
  await t.done(t.ana.command(GENERAL, "/both text"));
  await t.reply(t.ben, t.cards()[1], "approve");
  expect(t.cards().map(labels)).toEqual([["Approve", "Reject"], []]);
});

test("a tool that needs approval shows its exact arguments and runs once with them", async () => {
  const sent = [];
  const mail = tool({
    name: "mail",
    description: "Sends mail.",
    input: z.object({ to: z.string() }),
    needsApproval: true,
    run: (args) => sent.push(args),
  });
  const t = await testSlack({
    workflows: [
      workflow({ name: "assist", start: agent({ name: "assistant", instructions: "Help.", tools: [mail] }) }).build(),
    ],
    script: [{ toolCalls: [{ name: "mail", arguments: { to: "<!channel>@example.com" } }] }, "The mail is out."],
  });
  await t.done(t.ana.command(GENERAL, "/assist write to them"));
  expect(textOf(t.card())).toContain('"to": "<!channel>@example.com"');
  await t.restart();
  await t.click(t.ben, t.card(), "Approve");
  expect([sent, t.model.requests.length]).toEqual([[{ to: "<!channel>@example.com" }], 2]);
  expect(textOf(t.directMessages(t.ana)[0])).toContain("The mail is out.");
});

test("a slow step shows what it is doing, and a quick one costs no update", async () => {
  const writing = gate();
  const quick = step("quick", (topic, ctx) => ctx.progress("Thinking") ?? topic);
  const slow = step("slow", (_, ctx) => ctx.progress("Writing <!here>") ?? writing.pass());
  const t = await testSlack({
    workflows: [workflow({ name: "draft", start: quick }).chain(quick, slow, reviewOf("review")).build()],
  });
  await t.ana.command(GENERAL, "/draft our launch");
  await writing.reached;
  expect(t.cards()).toEqual([]);
  t.clock.advance(3000);
  const card = await t.slack.until(() => t.card());
  expect([textOf(card), card.pings]).toEqual([expect.stringContaining("Writing <!here>"), ["U0ANA"]]);
  await t.done(writing.open("The text"));
  expect([t.cards().map(labels), textOf(t.card()).includes("Writing")]).toEqual([[["Approve", "Reject"]], false]);
});

test("a preview is the requester's alone, faults included, and sending it approves nothing", async () => {
  let mended = false;
  const write = step("write", (topic) => (mended ? topic : JSON.parse("{")));
  const preview = humanReview({
    id: "preview",
    subject: z.string(),
    preview: true,
    show: (body) => ({ title: "Preview", body }),
  });
  const flow = workflow({ name: "draft", start: write, startsInPrivate: () => true })
    .edge(write, preview)
    .chain(
      preview.approved,
      step("send", ({ request }) => request.subject),
      reviewOf("review"),
    );
  const t = await testSlack({ workflows: [flow.build()] });
  await t.done(t.dev.command(GENERAL, "/draft a secret"));
  mended = true;
  await t.click(t.dev, t.directMessages(t.dev)[0], "Retry");
  expect([t.cards(), t.directMessages(t.dev).map(labels)]).toEqual([[], [["Send for review", "Discard"]]]);
  expect(await t.runtime.respond((await t.run()).requests[0].id, { decision: "approve", by: "U0BEN" })).toMatchObject({
    reason: "not-entitled",
  });

  await expect(t.runtime.applyPolicy((await t.run()).requests[0].id, { by: "U0ANA" })).rejects.toThrow(
    "its requester alone",
  );
  await t.click(t.dev, t.directMessages(t.dev)[0], "Send for review");
  await t.click(t.dev, t.card(), "Approve");
  expect([(await t.run()).status, t.lastNote(t.dev)]).toEqual([
    "waiting",
    expect.stringContaining("someone else has to approve"),
  ]);
});

test("a rerun button resumes from a checkpoint with what was filled in, and repeats nothing before it", async () => {
  let searches = 0;
  const search = step("search", () => ++searches);
  const word = step("word", (found, ctx) => `${ctx.state.get("tone") ?? "plain"} ${found}`);
  const rerun = { label: "Try another tone", from: word, form: z.object({ tone: z.string() }) };
  const review = humanReview({ id: "review", subject: z.string(), rerun, show: (body) => ({ title: "Brief", body }) });
  const t = await testSlack({
    workflows: [workflow({ name: "draft", start: search }).chain(search, word, review).build()],
  });
  const first = await t.draft();
  await t.fillIn(t.slack.as("U0GUEST"), first, "Try another tone", { Tone: "rude" });
  await t.fillIn(t.ana, first, "Try another tone", { Tone: "warm" });
  await t.fillIn(t.ben, t.card(), "Try another tone", { Tone: "dry" });
  await t.fillIn(t.ben, first, "Try another tone", { Tone: "late" });
  expect(t.cards().map((card) => [textOf(card).match(/^\w+ 1$/m)[0], labels(card).length])).toEqual([
    ["plain 1", 0],
    ["warm 1", 0],
    ["dry 1", 3],
  ]);
  expect([searches, t.directMessages(t.ana), (await t.run()).requester]).toEqual([1, [], "U0ANA"]);
});

test("two reviews in a row in a sub-workflow have one card each, across restarts", async () => {
  const [first, second] = [reviewOf("first"), reviewOf("second")];
  const between = step("between", ({ request }) => request.subject);
  const inner = workflow({ name: "inner", start: first }).chain(first.approved, between, second).build();
  const start = step("start", (text) => text);
  const t = await testSlack({ workflows: [workflow({ name: "outer", start }).edge(start, inner).build()] });
  await t.done(t.ana.command(GENERAL, "/outer text"));
  await t.restart();
  await t.click(t.ben, t.card(), "Approve");
  await t.restart();
  await t.after(2000);
  expect(t.cards().map((card) => [textOf(card).match(/first|second/)[0], labels(card)])).toEqual([
    ["first", []],
    ["second", ["Approve", "Reject"]],
  ]);
  expect((await t.run()).requests).toHaveLength(1);
});
