import { describe, expect, test } from "vitest";
import { GENERAL, labels, REVIEW, testSlack, textOf } from "../support/slack.js";
import { longDraft } from "./text/long-draft.js";

const STAGES = [
  { name: "legal", approvers: ["@legal"], quorum: 2 },
  { name: "brand", approvers: ["U0DEV"] },
];

test("the card shows who has approved and who is awaited, and each stage is mentioned in its turn", async () => {
  const t = await testSlack({ review: { stages: STAGES } });
  const card = await t.draft();
  expect(card.pings.sort()).toEqual(["S0LEGAL", "U0ANA"]);
  await t.click(t.dev, card, "Approve");
  expect(t.lastNote(t.dev)).toContain("now with legal");
  await t.click(t.ben, card, "Approve");
  expect(textOf(t.card())).toMatch(
    /\*legal\*: 1 of 2 \(<@U0BEN>\)\. Waiting for <!subteam\^S0LEGAL>\n.*\*brand\*: 1 approval, afterwards/,
  );
  await t.reply(t.chloe, card, "approve");
  expect(t.thread(card).map(textOf)).toEqual([
    "<@U0CHLOE> has completed a stage, and brand is next. Waiting for <@U0DEV>.",
  ]);
  expect(t.published()).toEqual([]);
  await t.click(t.dev, card, "Approve");
  expect(textOf(t.card())).toContain("Approved* by <@U0BEN>, <@U0CHLOE>, <@U0DEV>");
  expect(t.published()).toHaveLength(1);
});

describe("Edit", () => {
  test("makes a version with no model call, shows the changed words, and can be undone", async () => {
    const t = await testSlack({ script: ["We launch on Monday at noon."] });
    const card = await t.draft();
    await t.fillIn(t.ben, card, "Edit", { Text: "We launch on Friday at noon." });
    const [announcement] = t.thread(card);
    expect(textOf(announcement)).toMatch(/Version 2 is ready.*Edited by <@U0BEN>/s);
    expect(JSON.stringify(announcement.blocks)).toMatch(
      /"Monday","style":\{"strike":true.*"Friday","style":\{"bold":true/,
    );

    await t.fillIn(t.chloe, announcement, "Restore version 1", {});
    expect(textOf(t.card())).toMatch(/Version 3.*on Monday/s);
    await t.click(t.chloe, t.card(), "Approve");
    expect([t.published(), t.model.requests.length]).toEqual([["We launch on Monday at noon."], 1]);
  });

  test("a 30,000-character draft passes through unchanged, but for what was edited", async () => {
    const text = longDraft();
    const t = await testSlack({ script: [text] });
    await t.fillIn(t.ben, await t.draft(), "Edit", {});
    expect([t.lastNote(t.ben), (await t.run()).requests[0].version]).toEqual([
      expect.stringContaining("same as before"),
      1,
    ]);

    const { blocks } = await t.openModal(t.ben, t.card(), "Edit");
    const { block_id, element } = blocks[5];
    await t.done(t.ben.submit({ [block_id]: `${element.initial_value} [checked]` }));
    const edited = (await t.run()).requests[0].subject.text;
    expect([edited.length, edited.replace(" [checked]", "")]).toEqual([text.length + 10, text]);
  });

  test("if the version moved on meanwhile, the person gets their text back", async () => {
    const t = await testSlack();
    const card = await t.draft();
    await t.openModal(t.ben, card, "Edit");
    await t.reply(t.chloe, card, "shorter");
    await t.restart();
    await t.done(t.ben.submit({ Text: "An hour of <careful> typing." }));
    expect(t.lastNote(t.ben)).toMatch(/edit was for version 1.*direct message/);
    expect(textOf(t.directMessages(t.ben)[0])).toContain("An hour of <careful> typing.");
    expect(textOf(t.card())).toContain("Draft number 2");
  });
});

describe("someone else answering", () => {
  test("Hand over tells them, and the card says in whose name they approved", async () => {
    const t = await testSlack({ review: { approvers: ["U0BEN"] } });
    await t.fillIn(t.ben, await t.draft(), "Hand over", { pick: "U0GUEST" });
    expect(t.lastNote(t.ben)).toContain("only be handed to another full member");
    await t.fillIn(t.ben, t.card(), "Hand over", { pick: "U0DEV" });
    expect(t.thread(t.card())[0].pings).toContain("U0DEV");
    await t.click(t.dev, t.card(), "Approve");
    expect(textOf(t.card())).toContain("by <@U0DEV> (for <@U0BEN>)");
  });

  test("a stand-in is mentioned, sees the request and counts, until the end of the day named", async () => {
    const t = await testSlack({ review: { approvers: ["@legal"] } });
    expect(await t.countersign(t.ben, "stand-in @dev 08/01/2030")).toContain("year-month-day");
    expect(await t.countersign(t.ben, "stand-in @dev 2029-01-08")).toContain("has passed");
    await t.countersign(t.ben, "stand-in @dev until 2030-01-08");
    const [first, second] = [await t.draft("one"), await t.draft("two")];
    expect(first.pings).toContain("U0DEV");
    expect(await t.countersign(t.dev, "mine")).toMatch(/Waiting for you\n\*one\*.*You stand in for <@U0BEN>/s);
    await t.after(38 * 3_600_000);
    await t.click(t.dev, first, "Approve");
    await t.after(3_600_000);
    await t.click(t.dev, second, "Approve");
    expect(t.published()).toEqual(["Draft number 1 of the text."]);
  });
});

describe("App Home and /countersign mine", () => {
  async function lists(t, person) {
    await t.done(person.openHome());
    const parts = textOf(person.home())
      .split(/Waiting for you|Started by you|Recently decided by you|Stalled runs/)
      .slice(1);
    return parts.map((part) => part.match(/(?<=^\*)t\d(?=\*)/gm)?.join(" ") ?? "");
  }

  test("show what waits for me, what I started and what I decided, each with a link to its card", async () => {
    const t = await testSlack({ review: { stages: STAGES } });
    const cards = [];
    for (const topic of ["t1", "t2", "t3"]) cards.push(await t.draft(topic));
    await t.done(t.ben.command(GENERAL, "/draft t4"));
    await t.click(t.ben, cards[0], "Approve");
    for (const person of [t.ben, t.chloe]) await t.click(person, cards[1], "Approve");

    expect(await lists(t, t.ben)).toEqual(["t3", "t4", "t2 t1"]);
    expect(await lists(t, t.dev)).toEqual(["t2", "", ""]);
    expect(textOf(t.dev.home())).toContain(`/archives/${GENERAL}/p${cards[1].ts.replace(".", "")}|`);
    expect(await t.countersign(t.dev, "mine")).toBe(textOf(t.dev.home()));
  });

  test("a review that any member may answer is listed only for those in its channel; admins see all", async () => {
    const t = await testSlack({ review: { channel: REVIEW } });
    t.slack.workspace.removeMember(REVIEW, "U0CHLOE");
    await t.done(t.dev.command(GENERAL, "/draft t1"));
    expect(await lists(t, t.ben)).toEqual(["t1", "", ""]);
    expect(await lists(t, t.chloe)).toEqual(["", "", ""]);
    expect(await lists(t, t.ana)).toEqual(["", "", "", "t1"]);
  });

  test("the requester can withdraw there, and hears the outcome", async () => {
    const t = await testSlack();
    await t.done(t.dev.command(GENERAL, "/draft t1"));
    await t.done(t.dev.openHome());
    await t.click(t.dev, t.dev.home(), "Cancel run");
    expect([labels(t.card()), labels(t.dev.home())]).toEqual([[], []]);
    expect(t.directMessages(t.dev).map(textOf)).toEqual(["“t1” is cancelled."]);
    expect(await lists(t, t.ben)).toEqual(["", "", ""]);
  });
});

test("a card's title is listed for those in its channel, not for those in one configured since", async () => {
  const t = await testSlack({ review: { channel: REVIEW } });
  await t.done(t.dev.command(REVIEW, "/draft a private matter"));
  t.slack.workspace.removeMember(REVIEW, "U0CHLOE");
  await t.restart({ review: { channel: GENERAL } });
  await t.reply(t.ben, t.card(REVIEW), "shorter");
  expect(
    [await t.countersign(t.chloe, "mine"), await t.countersign(t.ben, "mine")].map((list) =>
      list.includes("private matter"),
    ),
  ).toEqual([false, true]);
});

test("many stand-ins and groups cost no more look-ups than few", async () => {
  const groups = Array.from({ length: 15 }, (_, n) => `S0G${n}`);
  const t = await testSlack({ review: { approvers: ["U0BEN"] } });
  for (const id of groups) t.slack.workspace.addGroup({ id, handle: id.toLowerCase(), users: ["U0BEN"] });
  for (let n = 0; n < 30; n++) {
    for (const id of [`U0P${n}`, `U0S${n}`]) t.slack.workspace.addUser({ id, name: id });
    await t.runtime.setStandIn(`U0P${n}`, { standIn: `U0S${n}`, until: new Date("2031-01-01") });
  }
  await t.restart({ review: { approvers: groups } });
  const callsDuring = async (work, method) => {
    await t.after(61_000);
    const before = t.slack.calls.length;
    await t.done(work());
    return t.slack.calls.slice(before).filter((call) => call.method.startsWith(method)).length;
  };
  expect(await callsDuring(t.draft, "users.info")).toBeLessThan(3);
  expect(await callsDuring(() => t.ben.openHome(), "usergroups")).toBe(1);
  expect(textOf(t.ben.home())).toContain("our launch");
});
