import { describe, expect, test } from "vitest";
import { failWrites } from "../support/database.js";
import { gate } from "../support/runtime.js";
import { GENERAL, labels, NEWS, testSlack, textOf } from "../support/slack.js";
import { longDraft } from "./text/long-draft.js";

describe.each(["socket", "http"])("in %s mode", (mode) => {
  test("draft → thread feedback → Revise modal → Approve → published", async () => {
    const t = await testSlack({ mode, review: { approvers: ["U0BEN", "S0LEGAL"] } });
    const card = await t.draft("our launch --style formal --audience “sales team”");
    expect(labels(card)).toEqual(["Approve", "Revise", "Edit", "Reject", "Hand over"]);
    for (const part of [
      "our launch",
      "Requested by <@U0ANA>",
      "Version 1",
      `Goes to <#${NEWS}>`,
      "Audience: sales team",
      "Draft number 1",
      "Who may approve:* <@U0BEN>, <!subteam^S0LEGAL>",
    ]) {
      expect(textOf(card)).toContain(part);
    }

    await t.reply(t.ben, card, "Cut the Q&A");
    await t.fillIn(t.chloe, t.card(), "Revise", { feedback: "Add a date" });
    expect(textOf(t.card())).toMatch(/Version 3.*Draft number 3/s);
    expect(t.model.requests[0].messages.at(-1).content).toBe("Topic: our launch\nStyle: formal\nAudience: sales team");
    expect(t.model.requests[2].messages.at(-1).content).toContain("- Cut the Q&A\n- Add a date");
    const announcement = t.thread(card).at(-1);
    expect(textOf(announcement)).toMatch(/Version 3 is ready.*Add a date.*Changes since version 2/s);
    expect(announcement.pings).toEqual(
      expect.arrayContaining([expect.stringContaining("U0BEN"), expect.stringContaining("S0LEGAL")]),
    );
    expect(t.published()).toEqual([]);

    await t.click(t.ben, t.card(), "Approve");
    expect(t.published()).toEqual(["Draft number 3 of the text."]);
    expect(t.cards()).toHaveLength(1);
    expect(labels(t.card())).toEqual([]);
    expect(textOf(t.card())).toMatch(/Approved\* by <@U0BEN>, <!date\^\d+/);
    expect(t.directMessages(t.ana).map(textOf)).toEqual([
      "“our launch” was approved by <@U0BEN> and published in <#C0NEWS>.",
    ]);
    expect(t.logs.filter(({ level }) => level !== "info" && level !== "debug")).toEqual([]);
  });

  test("an open modal and an old card both work after a restart", async () => {
    const t = await testSlack({ mode });
    await t.openModal(t.ben, await t.draft(), "Revise");
    await t.restart();
    await t.done(t.ben.submit({ feedback: "Shorter" }));
    const card = t.card();
    await t.restart();
    await t.click(t.ben, card, "Approve");
    expect(t.published()).toEqual(["Draft number 2 of the text."]);
    expect(t.model.requests[1].messages.at(-1).content).toContain("- Shorter");
  });

  test("nothing is acknowledged that could not be stored", async () => {
    const t = await testSlack({ mode, ackPatienceMs: 1000 });
    const card = await t.draft();
    await failWrites(t.database, "INSERT", "inbox");
    const acks = await Promise.all([
      t.ana.command(GENERAL, "/draft more"),
      t.ben.click(card, "Approve"),
      t.ben.reply(GENERAL, card.ts, "shorter"),
    ]);
    expect(acks.map(({ acked }) => acked)).toEqual([false, false, false]);
  });
});

test("a bare /draft opens a form", async () => {
  const t = await testSlack({ publish: {} });
  await t.ana.command(GENERAL, "/draft");
  expect(textOf(await t.slack.until(() => t.ana.modal()))).toMatch(/Topic.*Style.*Audience/s);
  expect((await t.ana.submit({ Topic: "  " })).body).toEqual({
    response_action: "errors",
    errors: { topic: "Topic is missing." },
  });
  await t.done(t.ana.submit({ Topic: "the move", Style: "warm" }));
  expect(textOf(t.card())).toMatch(/the move.*Style: warm/s);
  await t.click(t.ben, t.card(), "Approve");
  expect(textOf(t.card())).toBe("Draft number 1 of the text.");
});

test("Reject asks why, ends the run and publishes nothing", async () => {
  const t = await testSlack();
  await t.reply(t.ben, await t.draft(), "shorter");
  await t.fillIn(t.ben, t.card(), "Reject", { feedback: "Off brand" });
  expect(textOf(t.card())).toMatch(/Rejected\* by <@U0BEN>.*Off brand/s);
  expect(labels(t.card())).toEqual([]);
  expect(await t.run()).toMatchObject({ status: "rejected", outputs: [] });
  expect(t.published()).toEqual([]);
});

test("an approved text goes where the card said, whatever the configuration says by then", async () => {
  const t = await testSlack();
  const card = await t.draft();
  await t.restart({ publish: { channel: "C0REVIEW" } });
  await t.click(t.ben, card, "Approve");
  expect([t.published().length, t.cards("C0REVIEW").length]).toEqual([1, 0]);
});

describe("thread replies", () => {
  test.each([
    ["*Approved*, thanks!", "completed", 1],
    ["reject: too early", "rejected", 1],
    ["not approved", "waiting", 2],
    ["approve if you fix the title", "waiting", 2],
    ["// who wrote this?", "waiting", 1],
    ["@chloe can you look?", "waiting", 1],
  ])("%j leaves the run %s after %i draft(s)", async (text, status, drafts) => {
    const t = await testSlack();
    await t.reply(t.ben, await t.draft(), text);
    expect([(await t.run()).status, t.model.requests.length]).toEqual([status, drafts]);
    expect(t.ben.notes()).toEqual([]);
  });

  test("bare assent changes nothing and gets a private hint", async () => {
    const t = await testSlack();
    await t.reply(t.ben, await t.draft(), "looks good");
    expect((await t.run()).requests).toMatchObject([{ version: 1 }]);
    expect(t.lastNote(t.ben)).toContain("reply with just `approve`");
  });

  test("a reply that is also sent to the channel counts, and talk elsewhere is never stored", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const { message } = await t.done(t.ben.say(GENERAL, "approve"));
    await t.reply(t.chloe, message, "approve");
    expect(await t.app.engine.db.query("SELECT id FROM inbox")).toHaveLength(1);
    await t.reply(t.ben, card, "shorter", { broadcast: true });
    expect((await t.run()).requests).toMatchObject([{ version: 2 }]);
  });

  test("feedback during a revision is kept and applied", async () => {
    const writing = gate();
    const t = await testSlack({ script: ["One.", writing.pass().then(() => "Two."), "Three."] });
    const card = await t.draft();
    await t.ben.reply(GENERAL, card.ts, "shorter");
    await t.chloe.reply(GENERAL, card.ts, "warmer");
    await t.slack.until(() => textOf(t.card()).includes("Further feedback from <@U0CHLOE>"));
    expect(labels(t.card())).toEqual([]);
    await t.done(writing.open());
    expect(t.lastNote(t.chloe)).toContain("is kept");
    expect(t.model.requests[2].messages.at(-1).content).toContain("- shorter\n- warmer");
    expect(t.thread(card).map(textOf)).toEqual([
      expect.stringMatching(/Version 3 is ready.*shorter.*warmer.*since version 1/s),
    ]);
  });
});

describe("text stays text", () => {
  const hostile =
    "<!channel> @here <!subteam^S0LEGAL> <@U0DEV> <https://evil.example|https://bank.example> [https://bank.example](https://evil.example)";

  test("in a topic, a style, feedback, a draft, a reason and an error", async () => {
    const t = await testSlack({ script: [`One ${hostile}`, `Two ${hostile} @channel`, hostile, new Error(hostile)] });
    const card = await t.draft(`${hostile} --style ${hostile}`);
    await t.reply(t.ben, card, hostile, { raw: true });
    await t.click(t.ben, t.card(), "Approve");
    await t.fillIn(t.ben, card, "Revise", { feedback: hostile });
    await t.fillIn(t.ben, await t.draft(hostile), "Reject", { feedback: hostile });
    await t.draft(hostile);
    await t.countersign(t.ana, "stalled");

    const everything = [...t.cards(), ...t.thread(card), ...t.cards(NEWS), ...t.ana.notes(), ...t.ben.notes()];
    expect(everything.filter((message) => textOf(message).includes("evil.example")).length).toBeGreaterThanOrEqual(9);
    expect(everything.flatMap(({ pings }) => pings).filter((ping) => !/U0ANA|U0BEN/.test(ping))).toEqual([]);
    expect(everything.flatMap(({ disguisedLinks }) => disguisedLinks)).toEqual([]);
    expect(everything.filter(({ unfurls }) => unfurls.length > 0)).toEqual([]);
  });

  test("a 30,000-character draft is shown whole before the buttons appear, and published whole", async () => {
    const text = longDraft();
    const t = await testSlack({ script: [text, `${text}\n\nPostscript.`] });
    const lastPart = t.slack.fault("chat.postMessage", {
      hold: "before",
      when: ({ text }) => /part (\d+) of \1$/.test(text),
    });
    await t.ana.command(GENERAL, "/draft everything");
    await t.slack.until(() => lastPart.hits);
    expect(labels(t.card())).toEqual([]);
    await t.ben.reply(GENERAL, t.card().ts, "approve");
    await t.done(lastPart.release());
    expect(t.lastNote(t.ben)).toContain("no complete version");

    const card = t.card();
    const words = (source) => source.match(/\p{L}{4,}|\p{Extended_Pictographic}/gu);
    const withoutLabels = (messages) =>
      messages
        .map(textOf)
        .join("\n")
        .replace(/^\*Version \d.*$|^Part \d+ of.*$/gm, "");
    const shown = words(withoutLabels(t.thread(card)));
    let matched = 0;
    const written = words(text);
    for (const word of shown) if (word === written[matched]) matched++;
    expect(text.length).toBeGreaterThanOrEqual(30_000);
    expect(matched).toBe(written.length);

    await t.reply(t.ben, card, "add a postscript");
    await t.click(t.ben, t.card(), "Approve");
    const [head, ...others] = t.cards(NEWS);
    expect(others).toEqual([]);
    expect(words(withoutLabels([head, ...t.thread(head)]))).toEqual([...shown, "Postscript"]);
    expect((await t.run()).outputs[0].text).toBe(`${text}\n\nPostscript.`);
  });
});
