import { workflow } from "countersign";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { testApi } from "../http/support.js";
import { SHEET, shop } from "../refund/support.js";
import { backupOf, cli, PUT_BACK } from "../support/backups.js";
import { reviewOf, step } from "../support/runtime.js";
import { GENERAL, labels, NEWS, testSlack, textOf } from "../support/slack.js";
import { workspace } from "./support/workspace.js";

const office = (options) => testSlack({ admins: ["U0DEV"], ...options });

/** `whileDown` comes between the restore and the start. Returns once the sweep has looked into the held runs. */
async function goBack(t, file, { way = "a plain copy", whileDown } = {}) {
  await t.stop();
  t.clock.advance("1m");
  await PUT_BACK[way](t, file);
  await whileDown?.();
  await t.start();
  const unread = "SELECT 1 FROM runs WHERE stall LIKE '%hold%' AND stall NOT LIKE '%lookedUp%'";
  await vi.waitFor(async () => expect(await t.app.engine.db.query(unread)).toEqual([]), 20_000);
  await t.after("1m");
}

async function mend(t, label) {
  await t.countersign(t.dev, `show ${(await t.run()).id}`);
  await t.click(t.dev, t.dev.notes().at(-1), label);
  await t.after("1m");
}

const kinds = async (t) => (await t.runtime.audit((await t.run()).id)).map(({ kind }) => kind);

describe.each(Object.keys(PUT_BACK))("after %s", (way) => {
  test("a run that has published since is held with its card untouched, and publishes nothing when released", async () => {
    const t = await office({ review: { expireAfter: "30d", remindAfter: "1h" } });
    const card = await t.draft();
    const file = backupOf(t);
    await t.reply(t.ben, card, "approve");
    const approved = t.card();

    await goBack(t, file, { way });
    await t.restart();
    await t.after("2h");
    const [held] = await t.runtime.listStalled();
    expect(held).toMatchObject({ cause: "restored", remedies: ["release", "cancel"] });
    expect(held.message).toMatch(way === "restore" ? /is completed/ : /card now says “Approved”/);
    expect(t.directMessages(t.dev).map(textOf).join()).toContain("restored from a backup");
    await t.reply(t.chloe, card, "approve");
    expect(t.lastNote(t.chloe)).toContain("held until an admin");
    expect([t.card(), t.thread(card)]).toEqual([approved, []]);

    await mend(t, "Release");
    expect(labels(t.card())).toContain("Approve");
    expect(await t.run()).toMatchObject({ status: "waiting" });
    await t.click(t.ben, t.card(), "Approve");
    expect(await t.run()).toMatchObject({ status: "completed" });
    expect(t.published()).toHaveLength(1);
    expect(await t.runtime.audit(held.run.id)).toContainEqual(
      expect.objectContaining({ kind: "run.released", actor: "U0DEV" }),
    );
    expect(await t.runtime.verifyAudit()).toMatchObject({ ok: true });
  });

  test("a refund that was paid since is not paid again, though Stripe has forgotten its key", async () => {
    const s = await shop({ stripe: true, admins: ["U0DEV"] });
    await s.ticket(undefined, "40");
    const file = backupOf(s);
    await s.approve();
    s.stripe.forgetKeys();

    await goBack(s, file, { way });
    expect(await s.run()).toMatchObject({ status: "stalled", stall: { cause: "restored" } });
    await mend(s, "Release");
    await s.approve();
    expect(await s.run()).toMatchObject({ status: "completed", outputs: [{ refundId: "re_1" }] });
    expect(s.stripe.amounts()).toEqual([4000]);
    expect(await s.show()).toMatchObject({ refunded: 4000 });
    expect(String(await s.ledger())).toContain("re_1");
  });

  test("a run that has only waited, and been reminded of, waits again, and a reply typed meanwhile counts", async () => {
    const t = await office({ review: { remindAfter: "1h" } });
    const card = await t.draft();
    const file = backupOf(t);
    await t.after("2h");
    expect(t.thread(card)).toHaveLength(1);

    await goBack(t, file, { way, whileDown: () => t.ben.reply(GENERAL, card.ts, "approve") });
    await t.slack.until(() => t.published().length > 0);
    await t.quiet();
    expect(await kinds(t)).toEqual(expect.arrayContaining(["run.stalled", "run.released", "run.completed"]));
    expect(t.published()).toHaveLength(1);
  });
});

test("a click that the backup had stored counts if it never took effect, and is refused if it did", async () => {
  const t = await office();
  const card = await t.draft();
  await t.app.engine.inbox.stop();
  await t.ben.click(card, "Approve");
  const file = backupOf(t);

  await goBack(t, file);
  expect(t.published()).toHaveLength(1);
  await goBack(t, file);
  expect(t.lastNote(t.ben)).toContain("held until an admin");
  expect(t.published()).toHaveLength(1);
});

test("an old approval of a later version approves nothing, and the earlier version is not published unasked", async () => {
  const t = await office();
  const card = await t.draft();
  const file = backupOf(t);
  await t.reply(t.ben, card, "Shorter, please");
  await t.reply(t.ben, card, "approve");

  await goBack(t, file);
  expect((await t.run()).stall.message).toContain("a post of ours that the backup does not know");
  await mend(t, "Release");
  await t.restart();
  await t.after("1m");
  expect(await t.run()).toMatchObject({ status: "waiting", requests: [{ version: 1, approvedBy: [] }] });
  expect(t.lastNote(t.ben)).toContain("from before Countersign was restored");

  await t.click(t.ben, t.card(), "Approve");
  const { id, stall } = await t.run();
  expect(stall).toMatchObject({ cause: "effect-unknown", message: expect.stringContaining("published another text") });
  await t.done(t.runtime.retry(id, { by: "U0DEV" }));
  expect(t.published()).toEqual([expect.stringContaining("Draft number 2")]);
  await mend(t, "Repeat");
  expect(t.published()).toHaveLength(2);
});

test("a long publication that was made since is found with all its parts and files", async () => {
  const body = `${"A sentence of some length. ".repeat(40)}\n\n`.repeat(60);
  const files = [{ name: "notes.txt", content: Buffer.from("Notes") }];
  const review = reviewOf("review", z.string());
  const publish = step("publish", (_, ctx) => ctx.publish({ channel: NEWS, body, files }));
  const t = await office({
    workflows: [
      workflow({ name: "draft", start: review, publishesFiles: () => true })
        .edge(review.approved, publish)
        .build(),
    ],
  });
  await t.draft();
  const file = backupOf(t);
  await t.click(t.ben, t.card(), "Approve");
  const parts = t.slack.thread(NEWS, t.card(NEWS).ts);
  expect(parts.map((part) => part.files?.length ?? 0).slice(-2)).toEqual([0, 1]);

  await goBack(t, file);
  await mend(t, "Release");
  await t.click(t.ben, t.card(), "Approve");
  expect(await t.run()).toMatchObject({ status: "completed" });
  expect([t.published().length, t.slack.thread(NEWS, t.card(NEWS).ts)]).toEqual([1, parts]);
});

test("a card that the backup never knew cannot approve the text that now has its number", async () => {
  let whileWriting = () => {};
  let drafts = 0;
  const script = () => {
    whileWriting();
    return `Draft number ${++drafts}.`;
  };
  const t = await office({ script });
  let file: string | undefined;
  whileWriting = () => {
    file ??= backupOf(t);
  };
  const lost = await t.draft();

  await goBack(t, file);
  expect(drafts).toBe(1);
  await mend(t, "Release");
  await t.click(t.ben, lost, "Approve");
  expect(t.lastNote(t.ben)).toContain("from before Countersign was restored");
  await t.reply(t.chloe, lost, "Shorter, please");
  expect(t.lastNote(t.chloe)).toContain("from before Countersign was restored");
  expect((await t.runtime.audit((await t.run()).id)).at(-1)).toMatchObject({
    facts: { reason: "rolled-back" },
    content: { feedback: "Shorter, please" },
  });
  expect(t.published()).toEqual([]);
  await t.click(t.ben, t.card(), "Approve");
  expect(t.published()).toEqual([expect.stringContaining("Draft number 2")]);
});

test("whoever answers the card of a run that the backup never knew is told so, and a discussion is left alone", async () => {
  const t = await office();
  const file = backupOf(t);
  const lost = await t.draft();

  await goBack(t, file);
  await t.reply(t.chloe, lost, "// Is this still on?");
  await t.reply(t.ben, lost, "approve");
  expect(t.lastNote(t.ben)).toContain("no record of this card");
  expect([t.chloe.notes(), t.published()]).toEqual([[], []]);
});

test("only an admin ends a hold, retrying does not, and cancelling leaves the card as it is", async () => {
  const t = await office();
  await t.done(t.chloe.command(GENERAL, "/draft our launch"));
  const card = t.card();
  const file = backupOf(t);
  await t.click(t.ben, card, "Approve");
  const approved = t.card();
  await goBack(t, file);
  const { id } = await t.run();

  expect(await t.countersign(t.chloe, `cancel ${id}`)).toContain("Only an admin");
  await t.countersign(t.chloe, `show ${id}`);
  expect(labels(t.chloe.notes().at(-1))).toEqual([]);
  expect(await t.countersign(t.dev, `retry ${id}`)).toContain("This run is held");
  const payload = { kind: "order", from: { user: "U0DEV", channel: GENERAL }, order: "retry-all", target: id };
  await t.done(t.app.engine.db.commit([t.app.engine.inbox.put({ id: "all", lane: "all", position: 0, payload })]));
  expect((await cli(t, "runs", "list", "--stalled")).stdout).toContain("release, cancel");
  expect(await t.run()).toMatchObject({ stall: { cause: "restored" } });

  await mend(t, "Cancel");
  expect(await t.run()).toMatchObject({ status: "cancelled" });
  expect(t.card()).toEqual(approved);
  expect(t.thread(card).map(textOf)).toEqual([expect.stringContaining("an admin has closed this run")]);
});

test("a run whose card cannot be read stays held", async () => {
  const t = await office();
  const card = await t.draft();
  const file = backupOf(t);
  await goBack(t, file, { whileDown: () => t.slack.deleteMessage(card) });
  expect((await t.run()).stall.message).toMatch(/card (is gone|cannot be read)/);
});

test("a refund that was changed and paid since is not paid again at the earlier amount", async () => {
  const s = await shop({ stripe: true, admins: ["U0DEV"] });
  await s.ticket(undefined, "40");
  const file = backupOf(s);
  await s.edit("30");
  await s.approve(s.card(), s.chloe);
  s.stripe.forgetKeys();

  await goBack(s, file);
  await mend(s, "Release");
  await s.edit("20");
  await s.approve(s.card(), s.chloe);
  expect(s.text()).toContain("already refunded");
  await s.approve(s.card(), s.chloe);
  expect(await s.run()).toMatchObject({ status: "waiting" });
  expect(s.stripe.amounts()).toEqual([3000]);
});

test("a refund that was marked paid by hand since is not asked for again", async () => {
  const s = await shop({ orders: `${SHEET}ORD-1,100.00,USD,0\n` });
  await s.approve(await s.ticket(undefined, "40"));
  const file = backupOf(s);
  await s.click(s.ben, s.card(), "Mark paid");

  await goBack(s, file);
  await s.after("2d");
  expect((await s.run()).stall.message).toContain("card now says “Mark paid”");
  expect(s.cards().flatMap(labels)).toEqual([]);
});

test("a program sees its held review as pending, and can neither retry nor cancel it", async () => {
  const t = await testApi();
  const admin = await t.caller("console", ["admin"]);
  const id = await t.ci.ask();
  const file = backupOf(t);
  await t.click(t.ben, t.reviewCard(), "Approve");

  await goBack(t, file);
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({ status: "pending" });
  expect((await t.ci.read("/runs?stalled=true")).runs).toMatchObject([
    { id, trouble: { cause: "restored", remedies: ["release", "cancel"] } },
  ]);
  for (const path of [`/runs/${id}/retry`, `/runs/${id}/cancel`, `/reviews/${id}/cancel`])
    expect(await admin.post(path, {})).toMatchObject({ status: 409, body: { code: "held" } });
});

test("a real server is backed up live, publishes, is killed and restored, and publishes nothing more", async () => {
  const w = await workspace();
  await w.start();
  const card = await w.draft();
  expect(await w.cli("backup nightly.db")).toMatchObject({ code: 0 });
  await w.ben.reply(GENERAL, card.ts, "approve");
  const published = await w.published();
  expect((await w.cli("restore nightly.db")).stderr).toContain("Stop it, then restore");
  await w.kill();

  expect((await w.cli("restore nightly.db")).stdout).toContain("Unfinished runs held: 1.");
  await w.start();
  const [{ run }] = JSON.parse((await w.cli("runs list --stalled --json")).stdout);
  expect(await w.cli(`runs release ${run.id}`)).toMatchObject({ code: 0 });
  await w.slack.until(() => w.ben.notes().some((note) => textOf(note).includes("from before Countersign")));
  await w.card(1);
  // A click that overtakes the record of the redrawn card is refused, and is made again.
  await vi.waitFor(async () => {
    await w.ben.click(await w.card(1), "Approve");
    await vi.waitFor(() => expect(textOf(w.cards()[0])).toContain("Approved"), 3000);
  }, 20_000);
  expect(await w.published()).toEqual(published);
  expect(await w.cli("audit verify")).toMatchObject({ code: 0 });
});
