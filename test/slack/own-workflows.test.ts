import { agent, executor, question, tool, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { reviewOf, step } from "../support/runtime.js";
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
