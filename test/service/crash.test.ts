import { describe, expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { GENERAL, MODES, NEWS, workspace } from "./support/workspace.js";

const FIRST = "Draft number 1 of the text.";

describe.each(MODES)("kill -9 in %s mode", (mode) => {
  async function running() {
    const w = await workspace(mode);
    await w.start();
    return w;
  }

  /** Kills the app while Slack holds one of its calls, and starts it again. */
  async function crashAt(w, fault) {
    await w.slack.until(() => fault.hits);
    await w.kill();
    fault.release();
    await w.start();
  }

  test("with a review pending: the old card's button works", async () => {
    const w = await running();
    const card = await w.draft();
    await w.kill();
    await w.start();
    await w.ben.click(card, "Approve");
    expect([await w.published(), w.cards().length, w.writings().length]).toEqual([[FIRST], 1, 1]);
  });

  test("with a reply typed while it is down: the reply counts", async () => {
    const w = await running();
    const card = await w.draft();
    await w.kill();
    await w.ben.reply(GENERAL, card.ts, "shorter");
    await w.start();
    expect(textOf(await w.card(2))).toContain("Draft number 2");
  });

  test("during the model call: the run goes on unasked", async () => {
    const w = await running();
    const called = w.holdModel();
    await w.ana.command(GENERAL, "/draft our launch");
    await called;
    await w.kill();
    await w.start();
    expect([textOf(await w.card(1)), w.cards().length]).toEqual([expect.stringContaining("Draft number 2"), 1]);
  });

  test("between a click's ack and its next step: the click counts", async () => {
    const w = await running();
    const card = await w.draft();
    const lookUp = w.slack.fault("users.info", { hold: "before" });
    expect(await w.ben.click(card, "Approve")).toMatchObject({ acked: true });
    await crashAt(w, lookUp);
    expect(await w.published()).toEqual([FIRST]);
  });

  test("when Slack has taken the card but not answered: there is one card, and it works", async () => {
    const w = await running();
    const post = w.slack.fault("chat.postMessage", { hold: "after" });
    await w.ana.command(GENERAL, "/draft our launch");
    await crashAt(w, post);
    await w.ben.click(await w.card(1), "Approve");
    expect([await w.published(), w.cards().length]).toEqual([[FIRST], 1]);
  });

  test("when Slack has taken the publication but not answered: it appears once", async () => {
    const w = await running();
    const post = w.slack.fault("chat.postMessage", { hold: "after", when: ({ channel }) => channel === NEWS });
    await w.ben.click(await w.draft(), "Approve");
    await crashAt(w, post);
    expect(await w.published()).toEqual([FIRST]);
  });
});
