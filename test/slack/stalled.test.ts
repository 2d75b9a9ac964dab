import { StepError, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import draft from "../support/plain-draft.js";
import { reviewOf, step } from "../support/runtime.js";
import { GENERAL, labels, NEWS, REVIEW, testSlack, textOf } from "../support/slack.js";

const DAY = 86_400_000;

/** The list as the admin sees it, having checked its diagnosis and its buttons. */
async function listed(t, diagnosis, buttons) {
  expect(await t.countersign(t.ana, "stalled")).toMatch(diagnosis);
  const list = t.ana.notes().at(-1);
  expect(labels(list)).toEqual(buttons);
  return list;
}
const mended = async (t) => expect(await t.countersign(t.ana, "stalled")).toContain("No run is stalled");
const devDrafts = (t, channel = GENERAL) => t.done(t.dev.command(channel, "/draft our launch"));
const actions = async (t) =>
  (await t.runtime.audit((await t.run()).id)).filter(({ actor }) => actor === "U0ANA").map(({ kind }) => kind);

describe("each cause is diagnosed, and mended by its button", () => {
  test("nobody answered: Nudge, then Reassign", async () => {
    const t = await testSlack({ review: { approvers: ["U0BEN"], remindAfter: "never" } });
    await devDrafts(t);
    await t.after(DAY);
    const list = await listed(t, /Nobody has answered\. It waits for <@U0BEN>/, [
      "Nudge",
      "Reassign",
      "Apply current policy",
      "Cancel",
    ]);
    await t.click(t.ana, list, "Nudge");
    expect(t.thread(t.card()).map(({ pings }) => pings)).toEqual([["U0BEN"]]);

    await t.click(t.ana, t.card(), "Approve");
    await t.fillIn(t.ana, list, "Reassign", { pick: ["U0ANA"] });
    expect(t.lastNote(t.ana)).toContain("does not make you an approver");
    await t.fillIn(t.ana, list, "Reassign", { pick: ["U0CHLOE"] });
    expect(textOf(t.thread(t.card()).at(-1))).toBe("<@U0ANA> has reassigned this. Waiting for <@U0CHLOE>.");
    await t.click(t.chloe, t.card(), "Approve");
    await mended(t);
    expect(await actions(t)).toEqual(["request.nudged", "response.refused", "request.reassigned"]);
  });

  test("no eligible approver is left, though there was one: Reassign", async () => {
    const t = await testSlack({ review: { approvers: ["U0BEN"], remindAfter: "never" } });
    await devDrafts(t);
    t.slack.workspace.deactivate("U0BEN");
    await t.after(DAY);
    const list = await listed(t, /No eligible approver is left/, ["Reassign", "Apply current policy", "Cancel"]);
    await t.fillIn(t.ana, list, "Reassign", { pick: ["U0CHLOE"] });
    expect(textOf(t.card())).not.toContain("Stalled");
    await mended(t);
  });

  test("no eligible approver from the start: the card says so, and Apply current policy mends it", async () => {
    const t = await testSlack({ review: { approvers: ["S0LEGAL"], quorum: 3 } });
    await devDrafts(t);
    expect(textOf(t.card())).toContain("3 approvals are needed, and only 2 eligible approvers are left");
    await t.restart({ review: { approvers: ["U0BEN"] } });
    await t.click(
      t.ana,
      await listed(t, /only 2 eligible/, ["Reassign", "Apply current policy", "Cancel"]),
      "Apply current policy",
    );
    await t.click(t.ben, t.card(), "Approve");
    expect([t.published().length, await actions(t)]).toEqual([1, ["request.policy-applied"]]);
  });

  test.each([
    ["", async () => {}],
    [" with its thread left", (t) => t.reply(t.ben, t.card(), "shorter")],
    [" while the app was down", (t) => t.stop()],
  ])("the card was deleted%s: Repost", async (when, before) => {
    const t = await testSlack();
    await devDrafts(t);
    await before(t);
    t.slack.deleteMessage(t.card());
    if (when.includes("down")) await t.start();
    await t.slack.until(() => t.directMessages(t.ana).length);
    await t.quiet();
    await t.fillIn(t.ana, await listed(t, /The card has been deleted/, ["Repost", "Cancel"]), "Repost", {
      pick: GENERAL,
    });
    await mended(t);
    await t.reply(t.ben, t.card(), "approve");
    expect([t.published().length, await actions(t)]).toEqual([1, ["card.reposted"]]);
  });

  test("the channel was archived: Repost elsewhere", async () => {
    const t = await testSlack({ review: { channel: REVIEW } });
    await devDrafts(t);
    await t.done(t.ben.archive(REVIEW));
    await t.fillIn(t.ana, await listed(t, /<#C0REVIEW> is archived/, ["Repost", "Retry", "Cancel"]), "Repost", {
      pick: GENERAL,
    });
    await mended(t);
    await t.click(t.ben, t.card(GENERAL), "Approve");
    expect(t.published()).toHaveLength(1);
  });

  test("the bot was removed: Retry once it is back", async () => {
    const t = await testSlack({ review: { channel: REVIEW } });
    await devDrafts(t);
    await t.done(t.ben.removeApp(REVIEW));
    const list = await listed(t, /not in <#C0REVIEW>/, ["Repost", "Retry", "Cancel"]);
    t.slack.workspace.addMember(REVIEW, t.slack.botUserId);
    await t.click(t.ana, list, "Retry");
    await mended(t);
    expect(t.cards(REVIEW)).toHaveLength(1);
  });

  test("the model keeps failing: Retry all, and admins hear of it once", async () => {
    let down = true;
    const t = await testSlack({
      admins: ["U0CHLOE"],
      script: () => (down ? new StepError("model-quota", "The model's quota is used up.") : "A draft."),
    });
    for (let n = 0; n < 2; n++) await devDrafts(t);
    const list = await listed(t, /quota is used up/, Array(2).fill(["Retry", "Retry all", "Cancel"]).flat());
    expect([t.ana, t.chloe, t.ben].map((person) => t.directMessages(person).length)).toEqual([1, 1, 0]);
    down = false;
    await t.click(t.ana, list, "Retry all");
    expect(t.cards().map((card) => labels(card)[0])).toEqual(["Approve", "Approve"]);
    await mended(t);
  });

  test("an effect's outcome is unknown: Repeat, by an admin only", async () => {
    const keys = [];
    const send = step("send", (_, ctx) =>
      ctx.once("mail", (key) => (keys.push(key) === 1 ? Promise.reject(new Error("timeout")) : "sent")),
    );
    const t = await testSlack({ workflows: [workflow({ name: "draft", start: send }).build()] });
    await devDrafts(t);
    await t.click(t.dev, t.card(), "Repeat");
    expect([keys.length, t.lastNote(t.dev)]).toEqual([1, expect.stringContaining("Only admins")]);
    await t.click(t.ana, await listed(t, /not known whether it happened/, ["Repeat", "Cancel"]), "Repeat");
    await mended(t);
    expect(await actions(t)).toEqual(["effect.reissued", "run.retried"]);
  });

  test("the workflow's code changed: Cancel, or deploy the code again", async () => {
    const t = await testSlack();
    await devDrafts(t);
    await devDrafts(t);
    await t.restart({ workflows: [workflow({ name: "draft", start: reviewOf("other") }).build()] });
    for (const card of t.cards()) await t.click(t.ben, card, "Approve");
    await t.click(
      t.ana,
      await listed(t, /no longer has the node "review"/, ["Retry", "Cancel", "Retry", "Cancel"]),
      "Cancel",
    );
    await t.restart({ workflows: [draft] });
    await mended(t);
    expect(t.cards(NEWS).map(textOf)).toEqual(["Draft number 2 of the text."]);
  });
});

test("the list is paged, faults first and then oldest first, within Slack's limits", async () => {
  let drafts = 0;
  const long = "<&>".repeat(2000);
  const t = await testSlack({
    review: { remindAfter: "never" },
    script: () => (++drafts > 6 ? new Error(long) : "A draft."),
  });
  for (let n = 1; n <= 12; n++) await t.draft(`topic ${n} ${long}`);
  await t.after(DAY);
  await t.countersign(t.ana, "stalled");
  const topics = [];
  for (let page = t.ana.notes().at(-1); ; page = t.ana.notes().at(-1)) {
    topics.push(...textOf(page).match(/(?<=topic )\d+/g));
    if (!labels(page).includes("Next page")) break;
    await t.click(t.ana, page, "Next page");
  }
  expect(topics.join(" ")).toBe("7 8 9 10 11 12 1 2 3 4 5 6");
});

test("someone who is no admin gets no list, and an admin's buttons do nothing for them", async () => {
  const t = await testSlack({ review: { approvers: ["U0BEN"] } });
  await devDrafts(t);
  await t.after(DAY);
  expect(await t.countersign(t.dev, "stalled")).toMatch(/^Only admins/);
  await t.done(t.dev.openHome());
  expect(textOf(t.dev.home())).not.toMatch(/Stalled|attention/);
  await t.countersign(t.ana, "stalled");
  await t.fillIn(t.dev, { ...t.card(), blocks: t.ana.notes().at(-1).blocks }, "Reassign", { pick: ["U0CHLOE"] });
  expect([t.lastNote(t.dev), (await t.run()).requests[0].approvers]).toEqual([
    expect.stringContaining("Only admins"),
    ["U0BEN"],
  ]);
});

test("a Repeat button is for the attempt that it was shown for", async () => {
  const keys = [];
  const send = step("send", (_, ctx) =>
    ctx.once("pay", (key) => Promise.reject(new Error(`${keys.push(key) && "timeout"}`))),
  );
  const t = await testSlack({ workflows: [workflow({ name: "draft", start: send }).build()] });
  await devDrafts(t);
  const shown = t.card();
  for (let clicks = 0; clicks < 2; clicks++) await t.click(t.ana, shown, "Repeat");
  expect([keys.length, t.lastNote(t.ana)]).toEqual([2, expect.stringContaining("earlier attempt")]);
});

test("a card that was reposted takes no more answers, and points to its successor", async () => {
  const t = await testSlack({ review: { channel: REVIEW } });
  await devDrafts(t);
  const old = t.card(REVIEW);
  await t.done(t.ben.removeApp(REVIEW));
  await t.fillIn(t.ana, await listed(t, /not in/, ["Repost", "Retry", "Cancel"]), "Repost", { pick: GENERAL });
  await t.done(t.ben.invite(REVIEW, t.slack.botUserId));
  await t.reply(t.ben, old, "reject: the figures are wrong");
  await t.click(t.chloe, old, "Approve");
  expect([t.lastNote(t.ben), t.lastNote(t.chloe)]).toEqual(
    Array(2).fill(expect.stringContaining(t.card().ts.replace(".", ""))),
  );
  expect([t.published(), labels(t.card(REVIEW))]).toEqual([[], []]);
});

test("someone it is escalated to can look at it and nudge, and no more", async () => {
  const t = await testSlack({ review: { approvers: ["U0BEN"], escalateAfter: "1h", escalateTo: ["U0CHLOE"] } });
  await devDrafts(t);
  await t.after(3_600_000);
  await t.countersign(t.chloe, `show ${(await t.run()).id}`);
  expect(labels(t.chloe.notes().at(-1))).toEqual(["Nudge"]);
  await t.click(t.chloe, t.chloe.notes().at(-1), "Nudge");
  expect(textOf(t.thread(t.card()).at(-1))).toContain("Reminder");
});
