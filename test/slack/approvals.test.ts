import { describe, expect, test } from "vitest";
import { GENERAL, labels, RANDOM, REVIEW, testSlack, textOf } from "../support/slack.js";

describe("one decision", () => {
  test("twenty simultaneous Approve clicks publish once, and the others learn who decided", async () => {
    const t = await testSlack();
    const card = await t.draft();
    await t.openModal(t.dev, card, "Reject");
    const updates = t.slack.fault("chat.update", { hold: "before" });
    // None is decided until all have arrived.
    const reads = t.slack.fault("conversations.replies", { hold: "before" });
    const people = [t.ben, t.chloe];
    await Promise.all(Array.from({ length: 20 }, (_, n) => people[n % 2].click(card, "Approve")));
    // Answers count in the order of their times, and on a frozen clock the rejection would be the earliest.
    t.clock.advance(100);
    await t.dev.submit({ feedback: "Too early" });
    reads.release();
    await t.done(updates.release());
    expect(t.published()).toHaveLength(1);
    const notes = [...t.ben.notes(), ...t.chloe.notes(), ...t.dev.notes()].map(textOf);
    expect(notes.filter((note) => note.includes("already approved by <@U0BEN>"))).toHaveLength(20);
    expect(t.lastNote(t.dev)).toContain("Too early");
  });

  test("a click on version 1 never approves version 2", async () => {
    const t = await testSlack();
    const first = await t.draft();
    await t.reply(t.ben, first, "shorter");
    await t.restart();
    await t.click(t.chloe, first, "Approve");
    expect(t.lastNote(t.chloe)).toContain("That approval was for version 1");
    expect(labels(t.card())).toContain("Approve");
    expect(await t.run()).toMatchObject({ status: "waiting", requests: [{ version: 2 }] });
    expect(t.chloe.notes().at(-1).visibleTo).toBe("U0CHLOE");
    expect(t.published()).toEqual([]);
  });

  test("an `approve` typed before version 2 was announced never approves it, however late it arrives", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const announcement = t.slack.fault("chat.postMessage", { hold: "before" });
    await t.ben.reply(GENERAL, card.ts, "shorter");
    await t.slack.until(() => announcement.hits);
    expect([textOf(t.card()).includes("Draft number 2"), labels(t.card())]).toEqual([true, []]);
    const { event } = await t.chloe.reply(GENERAL, card.ts, "approve", { deliver: false });
    await t.done(announcement.release());
    await t.done(t.slack.redeliver(event));
    expect(t.lastNote(t.chloe)).toContain("That approval was for version 1");
    expect(t.published()).toEqual([]);
  });

  test("an `approve` that overtakes Slack's answer to the announcement counts for the new version", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const announcement = t.slack.fault("chat.postMessage", { hold: "after" });
    await t.ben.reply(GENERAL, card.ts, "shorter");
    await t.slack.until(() => t.thread(card).length);
    await t.ben.reply(GENERAL, card.ts, "approve");
    await t.done(announcement.release());
    expect(t.published()).toEqual(["Draft number 2 of the text."]);
  });

  test("a reply that arrives only as a retry, and again six minutes and a restart later, counts once", async () => {
    const t = await testSlack();
    const { event } = await t.reply(t.ben, await t.draft(), "shorter", { deliver: false });
    await t.done(t.slack.redeliver(event, 2));
    await t.after(360_000);
    await t.restart();
    expect((await t.done(t.slack.redeliver(event, 3))).acked).toBe(true);
    expect((await t.run()).requests).toMatchObject([{ version: 2 }]);
    expect(t.ben.notes()).toEqual([]);
  });
});

describe("replies that never arrived", () => {
  test("are picked up after downtime", async () => {
    const t = await testSlack();
    const [first, second] = [await t.draft("one"), await t.draft("two")];
    await t.stop();
    await t.ben.reply(GENERAL, first.ts, "approve", { deliver: false });
    await t.ben.reply(GENERAL, second.ts, "shorter", { deliver: false });
    await t.start();
    await t.slack.until(() => t.published().length > 0 && t.thread(second).length > 0);
    expect(t.published()).toEqual(["Draft number 1 of the text."]);
  });

  test("are swept up within Slack's rate limits", async () => {
    const t = await testSlack();
    for (let n = 0; n < 60; n++) await t.draft(`topic ${n}`);
    await t.stop();
    await t.ben.reply(GENERAL, t.cards()[0].ts, "approve", { deliver: false });
    await t.start();
    await t.slack.until(() => t.published().length);
    expect(t.slack.calls.filter(({ method }) => method === "conversations.replies").length).toBeGreaterThanOrEqual(60);
    expect(t.slack.calls.filter(({ result }) => result && !result.ok)).toEqual([]);
  });

  test("count before a later click", async () => {
    const t = await testSlack();
    const card = await t.draft();
    await t.chloe.reply(GENERAL, card.ts, "the date is wrong", { deliver: false });
    await t.click(t.ben, card, "Approve");
    expect(t.published()).toEqual([]);
    expect((await t.run()).requests).toMatchObject([{ version: 2 }]);
    expect(t.lastNote(t.ben)).toContain("did not count");
  });

  test("a click waits while the thread cannot be read", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const outage = t.slack.fault("conversations.replies", { status: 503 });
    await t.click(t.ben, card, "Approve");
    expect(t.published()).toEqual([]);
    outage.clear();
    await t.after(2000);
    expect(t.published()).toHaveLength(1);
  });
});

describe("who counts", () => {
  test("the requester is refused by button, thread and library alike, and told the setting", async () => {
    const t = await testSlack({ review: { approvers: ["U0ANA", "U0BEN"] } });
    const card = await t.draft();
    await t.click(t.ana, card, "Approve");
    await t.reply(t.ana, card, "approve");
    const { message } = await t.runtime.respond((await t.run()).requests[0].id, { decision: "approve", by: "U0ANA" });
    expect(t.ana.notes().slice(1).map(textOf)).toEqual([message, message]);
    expect(message).toContain("workflows.draft.review.selfApproval: true");
    expect(t.published()).toEqual([]);
  });

  test("no modal lets the requester approve, and after their own edit they are refused as before", async () => {
    const t = await testSlack({ review: { approvers: ["U0ANA", "U0BEN"] } });
    await t.click(t.ana, await t.draft(), "Approve");
    const refusal = t.lastNote(t.ana);
    await t.fillIn(t.ana, t.card(), "Revise", { feedback: "approve" });
    await t.fillIn(t.ana, t.card(), "Edit", { Text: "My own words." });
    await t.click(t.ana, t.card(), "Approve");
    expect(refusal).toContain("selfApproval");
    expect(t.ana.notes().filter((note) => textOf(note) === refusal)).toHaveLength(2);
    expect([await t.run(), t.published()]).toMatchObject([{ status: "waiting", requests: [{ version: 3 }] }, []]);
  });

  test("with selfApproval the requester counts", async () => {
    const t = await testSlack({ review: { selfApproval: true } });
    await t.click(t.ana, await t.draft(), "Approve");
    expect(t.published()).toHaveLength(1);
  });

  test.each(["U0ROBOT", "U0GUEST", "U0OUTSIDER"])("%s can neither approve nor revise", async (id) => {
    const t = await testSlack();
    const card = await t.draft();
    await t.click(t.slack.as(id), card, "Approve");
    await t.reply(t.slack.as(id), card, "approve");
    await t.reply(t.slack.as(id), card, "make it rude");
    const run = await t.run();
    expect(run.requests).toMatchObject([{ version: 1 }]);
    expect(
      (await t.runtime.audit(run.id)).filter(({ kind, actor }) => kind === "response.refused" && actor === id),
    ).toHaveLength(3);
    expect(t.lastNote(t.slack.as(id))).toContain("cannot answer this unless they are named");
  });

  test("a group is checked at the click, and an empty or unreadable one lets nobody in", async () => {
    const t = await testSlack({ review: { approvers: ["@legal"] } });
    const card = await t.draft();
    await t.click(t.dev, card, "Approve");
    expect(t.lastNote(t.dev)).toContain("Who may: <!subteam^S0LEGAL>");

    t.slack.workspace.setGroupMembers("S0LEGAL", []);
    await t.after(30_000);
    await t.click(t.ben, card, "Approve");
    expect(t.lastNote(t.ben)).toContain("not among those");

    t.slack.workspace.setGroupMembers("S0LEGAL", ["U0BEN"]);
    await t.after(30_000);
    t.slack.fault("usergroups.users.list", { error: "internal_error", times: 1 });
    await t.click(t.ben, card, "Approve");
    expect(t.lastNote(t.ben)).toContain("could not be looked up");
    expect(t.published()).toEqual([]);

    await t.click(t.ben, card, "Approve");
    expect(t.published()).toHaveLength(1);
  });

  test("a name that Slack does not know stops start-up", async () => {
    const t = await testSlack();
    await expect(t.restart({ review: { channel: "#reveiw" } })).rejects.toThrow(
      "names #reveiw, which Slack does not know",
    );
  });
});

describe("where reviews happen", () => {
  test("a requester who cannot see the review channel gets questions and the outcome by direct message", async () => {
    const t = await testSlack({ review: { channel: "#review" } });
    await t.draft();
    expect(t.lastNote(t.ana)).toContain(`reviewed in <#${REVIEW}>`);
    const card = t.card(REVIEW);
    await t.reply(t.ben, card, "@ana which day is the launch?");
    const [question] = t.directMessages(t.ana);
    expect(textOf(question)).toMatch(/<@U0BEN> is reviewing “our launch”.*\nwhich day is the launch\?/);

    await t.reply(t.ana, question, "Tuesday");
    expect(t.thread(card).map(textOf)).toEqual(["<@U0BEN>, <@U0ANA> answered by direct message:\nTuesday"]);
    await t.click(t.ben, card, "Approve");
    expect(textOf(t.directMessages(t.ana).at(-1))).toBe(
      "“our launch” was approved by <@U0BEN> and published in <#C0NEWS>.",
    );
    expect(t.directMessages(t.ana)).toHaveLength(2);
  });

  test("a requester who can see it hears only the outcome", async () => {
    const t = await testSlack({ review: { channel: REVIEW } });
    await t.done(t.dev.command(GENERAL, "/draft our launch"));
    await t.reply(t.ben, t.card(REVIEW), "@dev which day?");
    await t.click(t.ben, t.card(REVIEW), "Approve");
    expect(t.directMessages(t.dev).map(textOf)).toEqual([expect.stringContaining("was approved by")]);
  });

  test("a command in a direct message says where it can be reviewed", async () => {
    const t = await testSlack({ publish: {} });
    const withBen = t.slack.directChannel("U0ANA", "U0BEN");
    await t.draft("a secret", withBen);
    expect(t.lastNote(t.ana)).toMatch(/Type `\/draft` in a channel.*a secret/s);
    expect(await t.runtime.listRuns()).toEqual([]);

    await t.restart({ review: { channel: REVIEW } });
    await t.draft("a secret", withBen);
    expect(t.lastNote(t.ana)).toContain(`reviewed in <#${REVIEW}>`);
    await t.click(t.ben, t.card(REVIEW), "Approve");
    expect(textOf(t.directMessages(t.ana)[0])).toBe("Draft number 1 of the text.");
  });

  test("if the bot is not in the channel, the person is told how to invite it, once, and the run goes on", async () => {
    const t = await testSlack();
    await t.draft("our launch", RANDOM);
    await t.after(5000);
    expect(
      t.ana
        .notes()
        .map(textOf)
        .filter((note) => note.includes(`not in <#${RANDOM}>. Type /invite @Countersign`)),
    ).toHaveLength(1);
    await t.done(t.ana.invite(RANDOM, t.slack.botUserId));
    expect(labels(t.card(RANDOM))).toContain("Approve");
    expect(await t.runtime.listStalled()).toEqual([]);
  });

  test("the same goes for the publishing channel", async () => {
    const t = await testSlack({ publish: { channel: RANDOM } });
    await t.click(t.ben, await t.draft(), "Approve");
    expect(textOf(t.card())).toMatch(/Approved.*Stalled.*not in <#C0RANDOM>\. Type \/invite/s);
    await t.done(t.ana.invite(RANDOM, t.slack.botUserId));
    expect(t.cards(RANDOM).map(textOf)).toEqual(["Draft number 1 of the text."]);
    expect(textOf(t.card())).not.toContain("Stalled");
  });
});

test("an app that posts in a person's name does not answer for them", async () => {
  const t = await testSlack({ review: { approvers: ["U0BEN"] } });
  const { event } = await t.ben.reply(GENERAL, (await t.draft()).ts, "approve", { deliver: false });
  await t.done(t.slack.redeliver({ ...event, event: { ...event.event, bot_id: "B0AGENT" } }));
  expect([t.published(), (await t.runtime.audit((await t.run()).id)).at(-1).kind]).toEqual([[], "response.refused"]);
});

test("a group that no longer exists has no members, and stops nobody else", async () => {
  const t = await testSlack({ review: { approvers: ["U0BEN", "S0GONE"] } });
  await t.click(t.ben, await t.draft(), "Approve");
  expect(t.published()).toHaveLength(1);
});

test("an approver who is not in the review channel is told so, once, and then reminded", async () => {
  const t = await testSlack({ review: { channel: REVIEW, approvers: ["U0ANA", "U0BEN"] } });
  await t.done(t.dev.command(GENERAL, "/draft our launch"));
  await t.reply(t.ben, t.card(REVIEW), "shorter");
  await t.after(86_400_000);
  expect(t.directMessages(t.ana).map(textOf)).toEqual([
    expect.stringContaining("which you are not in"),
    expect.stringContaining("Still waiting"),
  ]);
  expect(t.directMessages(t.ben)).toEqual([]);
});
