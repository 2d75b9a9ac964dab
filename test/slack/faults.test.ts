import { StepError } from "countersign";
import { describe, expect, test } from "vitest";
import { GENERAL, labels, NEWS, testSlack, textOf } from "../support/slack.js";

const LOST = [
  { drop: "after" },
  { status: 500, written: true },
  { error: "internal_error", written: true },
  { drop: "before" },
];

describe.each(LOST)("when Slack answers a post with %j", (fault) => {
  test("card, announcement and publication each appear once, and the buttons work", async () => {
    const t = await testSlack();
    const losing = async (act) => {
      const armed = t.slack.fault("chat.postMessage", { ...fault, times: 1 });
      await act();
      expect(armed.hits).toBe(1);
      await t.after(2000);
    };
    await losing(() => t.draft());
    await losing(() => t.reply(t.ben, t.card(), "shorter"));
    await losing(() => t.click(t.ben, t.card(), "Approve"));
    expect([t.cards().length, t.thread(t.card()).length]).toEqual([1, 1]);
    expect(t.published()).toEqual(["Draft number 2 of the text."]);
  });
});

test("a publication that Slack takes only after a restart has looked for it is not posted again", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const slow = t.slack.fault("chat.postMessage", { hold: "before", times: 1, when: ({ channel }) => channel === NEWS });
  const looked = t.slack.fault("conversations.history", { hold: "after", times: 1 });
  await t.ben.click(card, "Approve");
  await t.slack.until(() => slow.hits);
  await t.restart();
  await t.slack.until(() => looked.hits);
  slow.release();
  await t.slack.until(() => t.published().length);
  looked.release();
  await t.quiet();
  expect([t.published().length, (await t.run()).status]).toEqual([1, "completed"]);
});

test.each([GENERAL, NEWS])(
  "a crash while Slack holds back its answer to a post in %s repeats nothing",
  async (channel) => {
    const t = await testSlack();
    const held = t.slack.fault("chat.postMessage", {
      hold: "after",
      times: 1,
      when: (args) => args.channel === channel,
    });
    const crashIfHeld = async (where) => {
      await t.slack.until(() => t.cards(where).length);
      if (where === channel) await t.restart();
      await t.quiet();
    };
    await t.ana.command(GENERAL, "/draft our launch");
    await crashIfHeld(GENERAL);
    await t.ben.click(t.card(), "Approve");
    await crashIfHeld(NEWS);
    expect([held.hits, t.cards().length, t.published().length, (await t.run()).status]).toEqual([1, 1, 1, "completed"]);
  },
);

test("an update whose answer is lost is made again if the card must go back to what it showed", async () => {
  const t = await testSlack({ script: [{ text: "" }, { text: "" }] });
  const card = await t.draft();
  t.slack.fault("chat.update", { drop: "after", times: 1 });
  await t.click(t.ana, card, "Retry");
  await t.after(2000);
  expect(labels(t.card())).toEqual(["Retry"]);
});

test("while updates are rate-limited and look-ups hang, Revise still opens its modal; the latest state wins later", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const limited = t.slack.fault("chat.update", { retryAfter: 30, times: 1 });
  await t.reply(t.ben, card, "shorter");
  const lookUps = t.slack.fault("users.info", { hold: "before" });
  await t.chloe.click(card, "Approve");
  await t.slack.until(() => lookUps.hits);
  await t.openModal(t.dev, card, "Revise");
  await t.dev.submit({ feedback: "warmer" });
  await t.done(lookUps.release());
  expect([limited.hits, t.slack.calls.filter(({ method }) => method === "chat.update").length]).toEqual([1, 1]);

  await t.after(60_000);
  expect(textOf(t.card())).toContain("Draft number 3");
  expect(labels(t.card())).toContain("Approve");
});

test("feedback outlives an outage of the look-ups", async () => {
  const t = await testSlack();
  const card = await t.draft();
  t.slack.fault("users.info", { status: 502, times: 1 });
  await t.reply(t.ben, card, "shorter");
  await t.after(2000);
  expect((await t.run()).requests).toMatchObject([{ version: 2 }]);
});

describe("a model that fails", () => {
  test.each([
    [{ text: " \n" }, /empty/i],
    [{ text: "Half a sente", finish: "cut-off" }, /cut off/i],
    [{ text: "", finish: "refused" }, /refused/i],
  ])("%j never becomes a draft: the card says why, and Retry mends it", async (reply, why) => {
    const t = await testSlack({ script: [reply, "A whole draft."], review: { approvers: ["U0BEN"] } });
    const card = await t.draft();
    expect(textOf(card)).toMatch(why);
    expect(labels(card)).toEqual(["Retry"]);
    await t.click(t.dev, card, "Retry");
    expect(t.model.requests).toHaveLength(1);

    await t.click(t.ana, card, "Retry");
    expect(t.cards().map(textOf)).toEqual([expect.stringContaining("A whole draft.")]);
    expect(t.thread(card)[0].pings.join()).toContain("U0BEN");
    await t.reply(t.ben, card, "approve");
    expect(t.published()).toEqual(["A whole draft."]);
  });

  test("during a revision keeps the feedback, and version 2 arrives unasked when it recovers", async () => {
    const down = new StepError("model-down", "The model answered 500.", { transient: true });
    const t = await testSlack({ script: ["One.", down, down, down, down, "Two."] });
    await t.reply(t.ben, await t.draft(), "shorter");
    expect(t.model.requests).toHaveLength(4);
    expect(textOf(t.card())).toMatch(/shorter.*Stalled.*answered 500.*tried again by itself/s);
    await t.restart();
    await t.after(5000);
    await t.after(10_000);
    expect(textOf(t.card())).toMatch(/Version 2.*Two\./s);
    expect(t.model.requests.at(-1).messages.at(-1).content).toContain("- shorter");
  });
});

describe("/countersign", () => {
  test("stalled lists faults with their cause, then long waits, and only for admins", async () => {
    const t = await testSlack({ admins: ["U0DEV"] });
    await t.draft("slow one");
    expect(await t.countersign(t.ana, "stalled")).toContain("No run is stalled");
    await t.after(86_400_000);
    t.slack.fault("chat.postMessage", { error: "restricted_action" });
    await t.draft("blocked one");
    expect(await t.countersign(t.ana, "stalled")).toMatch(
      /blocked one.*restricted_action.*slow one.*Nobody has answered/s,
    );
    expect(await t.countersign(t.dev, "stalled")).toContain("blocked one");
    expect(await t.countersign(t.ben, "stalled")).toMatch(/^Only admins/);
  });

  test("show and cancel are for those involved", async () => {
    const t = await testSlack({ review: { approvers: ["U0BEN"] } });
    await t.done(t.chloe.command(GENERAL, "/countersign run draft our launch"));
    const [card, { id }] = [t.card(), await t.run()];
    expect(await t.countersign(t.ben, `show ${id}`)).toMatch(/\*our launch\* is waiting.*It waits for <@U0BEN>/s);
    expect(await t.countersign(t.dev, `show ${id}`)).toContain("There is no run");
    expect(await t.countersign(t.ben, `cancel ${id}`)).toContain("Only its requester or an admin");
    expect(await t.countersign(t.chloe, `retry ${id}`)).toContain("nothing to retry");
    expect(await t.countersign(t.chloe, `cancel ${id}`)).toBe("The run is cancelled.");
    expect(labels(t.card())).toEqual([]);
    await t.click(t.ben, card, "Approve");
    expect(t.lastNote(t.ben)).toContain("already withdrawn");
  });

  test("help explains the commands", async () => {
    const t = await testSlack();
    expect(await t.countersign(t.ben, "help")).toMatch(/\/draft topic \[--style …\].*\/countersign stalled/s);
  });
});

test("an announcement that never arrived does not hold up answers to a later version", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const outage = t.slack.fault("chat.postMessage", { status: 500 });
  for (const feedback of ["shorter", "warmer"]) await t.reply(t.ben, card, feedback);
  outage.clear();
  await t.after(10_000);
  await t.reply(t.ben, card, "approve");
  expect(t.published()).toEqual(["Draft number 3 of the text."]);
});

test("a reply to a card whose post was never confirmed is found after the restart", async () => {
  const t = await testSlack();
  t.slack.fault("chat.postMessage", { hold: "after", times: 1 });
  await t.ana.command(GENERAL, "/draft our launch");
  const card = await t.slack.until(() => t.card());
  await t.stop();
  await t.ben.reply(GENERAL, card.ts, "approve", { deliver: false });
  await t.done(t.start());
  expect(t.published()).toHaveLength(1);
});

test("what could not be sent while the token was refused is sent later", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const faults = ["chat.update", "chat.postMessage"].map((method) => t.slack.fault(method, { error: "token_revoked" }));
  await t.reply(t.ben, card, "reject");
  for (const fault of faults) fault.clear();
  await t.done(t.restart());
  expect([labels(t.card()), t.directMessages(t.ana).map(textOf)]).toEqual([
    [],
    ["“our launch” was rejected by <@U0BEN>."],
  ]);
});

test("a card that was decided while the app was out of the channel loses its buttons when it is back", async () => {
  const t = await testSlack({ review: { channel: "C0REVIEW" } });
  await t.draft();
  await t.done(t.ben.removeApp("C0REVIEW"));
  await t.countersign(t.ana, `cancel ${(await t.run()).id}`);
  await t.done(t.ben.invite("C0REVIEW", t.slack.botUserId));
  expect(labels(t.card("C0REVIEW"))).toEqual([]);
});
