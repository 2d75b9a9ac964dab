import { StepError } from "countersign";
import { expect, test } from "vitest";
import { showRun } from "../../src/runtime/work/notices.js";
import draft from "../../workflows/draft/index.js";
import { script } from "../draft/support.js";
import { gate } from "../support/runtime.js";
import { GENERAL, labels, NEWS, REVIEW, testSlack, textOf } from "../support/slack.js";

async function inSlack(own = {}, replies = {}) {
  const t = await testSlack({ workflows: [draft], script: script(replies), own });
  return Object.assign(t, {
    attached: () => t.slack.thread(NEWS, t.card(NEWS).ts).flatMap(({ files = [] }) => files),
    told: () => t.thread(t.card()).map(textOf).join("\n"),
  });
}

test("the publication looks as the card did, has its copies, and the summary stays in the review's thread", async () => {
  const writer = "# Launch\n\nIt is **big**.\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```\nx < y\n```";
  const t = await inSlack({ attach: ["md", "docx", "pdf"] }, { writer });
  const card = await t.draft();
  await t.click(t.ben, card, "Approve");

  const bare = ({ blocks }) => blocks.map(({ block_id, ...block }) => block);
  expect(bare(card)).toEqual(expect.arrayContaining(bare(t.card(NEWS))));
  expect(textOf(card)).toContain(
    `Attachments: ${t
      .attached()
      .map(({ name }) => name)
      .join(", ")}`,
  );
  const [md, docx, pdf] = t.attached().map(({ id }) => t.slack.files.bytesOf(id).toString());
  expect([md, docx.slice(0, 2), pdf.slice(0, 4)]).toEqual([writer, "PK", "%PDF"]);
  expect(t.told()).toMatch(/AI summary, not reviewed.*The gist\./s);
  expect(JSON.stringify([t.slack.messages(NEWS), t.slack.thread(NEWS, t.card(NEWS).ts)])).not.toContain("gist");
});

test("a cycle with one revision takes eight writes, since the summary's post tells the requester too", async () => {
  const t = await inSlack();
  await t.fillIn(t.ben, await t.draft(), "Revise", { feedback: "Shorter" });
  await t.after(5000);
  await t.click(t.ben, t.card(), "Approve");
  await t.after(5000);
  const writes = t.slack.calls.filter(({ method }) => method.startsWith("chat."));
  await t.done(t.app.engine.db.commit([t.app.engine.outbox.put(showRun((await t.run()).id))]));

  expect([writes.length, t.published().length, t.directMessages(t.ana)]).toEqual([8, 1, []]);
  expect(textOf(t.thread(t.card()).at(-1))).toMatch(
    /^<@U0ANA>, “our launch” was approved by <@U0BEN> and published in <#C0NEWS>.*not reviewed.*The gist/s,
  );
});

test("the summary and the outcome are posted once, though Slack's answer is lost", async () => {
  const summary = gate();
  const t = await inSlack({}, { summariser: summary.pass });
  await t.ben.click(await t.draft(), "Approve");
  await summary.reached;
  await t.slack.until(() => textOf(t.card()).includes("Approved"));
  t.slack.fault("chat.postMessage", { drop: "after", times: 1 });
  await t.done(summary.open("The gist."));
  for (let tries = 0; tries < 3; tries++) await t.after(10_000);
  expect([t.told().match(/was approved|gist/g), t.directMessages(t.ana)]).toEqual([["was approved", "gist"], []]);
});

test("a requester who cannot see the review hears the outcome directly, and not the summary", async () => {
  const t = await testSlack({ workflows: [draft], script: script({}), review: { channel: REVIEW } });
  await t.draft();
  await t.click(t.ben, t.card(REVIEW), "Approve");
  expect(t.directMessages(t.ana).map(textOf)).toEqual([expect.stringMatching(/^“our launch” was approved.*NEWS>\.$/)]);
  expect(t.thread(t.card(REVIEW)).map(textOf)).toEqual([expect.stringMatching(/^AI summary/)]);
});

test("so does one who has left the channel since", async () => {
  const t = await testSlack({ workflows: [draft], script: script({}) });
  const card = await t.draft();
  t.slack.workspace.removeMember(card.channel, t.ana.id);
  await t.after(60_000);
  await t.click(t.ben, card, "Approve");
  expect(t.directMessages(t.ana).map(textOf)).toEqual([expect.stringContaining("was approved")]);
});

test("a script that the PDF font lacks gives a message, and the rest goes out", async () => {
  const t = await inSlack({ attach: ["pdf", "docx"] }, { writer: "# News\n\n新产品发布" });
  await t.click(t.ben, await t.draft(), "Approve");
  expect([(await t.run()).status, t.attached().map(({ name }) => name)]).toEqual(["completed", ["news.docx"]]);
  expect(t.told()).toMatch(/No PDF copy is attached.*cannot show Han/s);
});

test.each([new StepError("model-down", "Down.", { transient: true }), new Error("broken"), ""])(
  "a summariser that gives %j stalls nothing",
  async (summariser) => {
    const t = await inSlack({}, { summariser });
    await t.click(t.ben, await t.draft(), "Approve");
    expect([(await t.run()).status, t.published(), t.told()]).toEqual([
      "completed",
      ["Written text 1."],
      expect.stringContaining("No summary"),
    ]);
  },
);

test("the card says which step is under way", async () => {
  const [writing, scoring, editing] = [gate(), gate(), gate()];
  const t = await inSlack({}, { writer: writing.pass, reviewer: scoring.pass, editor: editing.pass });
  await t.ana.command(GENERAL, "/draft our launch");
  for (const [step, shown] of [
    [writing, "Writing the draft"],
    [scoring, "AI reviewer is scoring"],
    [editing, "AI editor is improving"],
  ]) {
    await step.reached;
    t.clock.advance(3000);
    await t.slack.until(() => t.card() && textOf(t.card()).includes(shown));
    step.open("Some text.");
  }
  await t.slack.until(() => labels(t.card()).includes("Approve"));
  expect([t.cards().length, textOf(t.card()).includes("improving")]).toEqual([1, false]);
});

test.each([
  [{ preview: true }, "a secret"],
  [{}, "a secret --preview"],
  [{}, "--preview a secret"],
])("with %j, /draft %s is polished in private and then reviewed", async (own, typed) => {
  const writing = gate();
  const replies = [writing.pass, () => "Second try.", () => "Third try."];
  const t = await inSlack(own, { writer: () => replies.shift()() });
  await t.ana.command(GENERAL, `/draft ${typed}`);
  await writing.reached;
  t.clock.advance(3000);
  const mine = () => t.directMessages(t.ana)[0];
  await t.slack.until(mine);
  await t.done(writing.open("First try."));
  await t.reply(t.ana, mine(), "shorter");
  await t.after(5000);
  expect([t.cards(), t.directMessages(t.ana).length, textOf(mine())]).toEqual([
    [],
    1,
    expect.stringContaining("Second try."),
  ]);

  expect(await t.countersign(t.chloe, `show ${(await t.run()).id}`)).toContain("There is no run");

  await t.click(t.ana, mine(), "Send for review");
  expect([textOf(t.card()), t.published()]).toEqual([expect.stringMatching(/Version 1.*Second try\./s), []]);
  await t.reply(t.ben, t.card(), "warmer");
  await t.after(5000);
  await t.click(t.ben, t.card(), "Approve");
  expect([t.cards().length, t.published()]).toEqual([1, ["Third try."]]);
});

test.each(["--previw", "-preview", "`--preview`", "--preview,please"])(
  "a slip such as %s starts nothing",
  async (slip) => {
    const t = await inSlack();
    await t.done(t.ana.command(GENERAL, `/draft a secret ${slip}`));
    expect([t.lastNote(t.ana), await t.runtime.listRuns()]).toEqual([expect.stringContaining("Write `--preview`"), []]);
  },
);

test("a bullet is no slip", async () => {
  const t = await inSlack();
  expect(labels(await t.draft("Agenda:\n–Review Q3\n-Preview of the app"))).toContain("Approve");
});

test("a preview that is left lying is escalated to nobody, unlike its review", async () => {
  const review = { escalateAfter: 60_000, escalateTo: ["U0DEV"] };
  const t = await testSlack({ workflows: [draft], script: script(), review });
  await t.draft("a secret --preview");
  await t.after(120_000);
  const [mine] = t.directMessages(t.ana);
  expect([t.directMessages(t.dev).map(textOf), t.thread(mine)]).toEqual([[], []]);
  await t.click(t.ana, mine, "Send for review");
  await t.after(120_000);
  expect(JSON.stringify(t.thread(t.card()))).toContain("U0DEV");
});

test("the form leaves a configured preview on", async () => {
  const t = await inSlack({ preview: true });
  await t.ana.command(GENERAL, "/draft");
  await t.slack.until(() => t.ana.modal());
  await t.done(t.ana.submit({ Topic: "a secret" }));
  expect([t.cards(), labels(t.directMessages(t.ana)[0])]).toEqual([[], expect.arrayContaining(["Send for review"])]);
});

test("a configured preview can be skipped", async () => {
  const t = await inSlack({ preview: true });
  expect(labels(await t.draft("news --preview no"))).toContain("Approve");
});

test("the form takes finished text and notes longer than one input", async () => {
  const t = await inSlack();
  const [a, b] = ["alpha ", "beta "].map((word) => word.repeat(500).trim());
  await t.ana.command(GENERAL, "/draft");
  await t.slack.until(() => t.ana.modal());
  await t.done(
    t.ana.submit({
      Topic: "Long",
      "Finished text": a,
      "Finished text, part 2": b,
      "Source notes": b,
      "Source notes, part 3": a,
    }),
  );
  expect((await t.run()).requests[0].subject).toMatchObject({ text: `${a}\n\n${b}`, notes: `${b}\n\n${a}` });
});
