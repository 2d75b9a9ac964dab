import { describe, expect, test } from "vitest";
import { buttonsOf, textOf } from "../../src/sandbox/slack/index.js";
import { actions, bolt, button, errorOf, input, modal, option, section, standIn } from "../sandbox/harness.js";

describe.each(["socket", "http"])("real Bolt over %s", (mode) => {
  async function connected() {
    const world = await standIn();
    return { ...world, app: await bolt(world.slack, mode) };
  }

  async function withModal(view) {
    const world = await connected();
    world.app.command("/draft", async ({ ack, client, command }) => {
      await client.views.open({ trigger_id: command.trigger_id, view });
      await ack();
    });
    await world.ana.command("C0GENERAL", "/draft");
    return world;
  }

  test("a command arrives escaped, and its ack is a note for the sender alone", async () => {
    const { app, ana, ben, slack } = await connected();
    app.command("/draft", ({ ack, command }) => ack(command.text));
    const ack = await ana.command("C0RANDOM", "/draft Q&A <!channel> for @ben in #news");
    const text = "Q&amp;A &lt;!channel&gt; for <@U0BEN|ben> in <#C0NEWS|news>";
    expect(ack).toEqual({ acked: true, late: false, body: { text } });
    expect(ana.notes()).toMatchObject([{ text, channel: "C0RANDOM" }]);
    expect([...ben.notes(), ...slack.messages("C0RANDOM")]).toEqual([]);
    await expect(ana.command("C0GENERAL", "/nope")).rejects.toThrow("/nope is not a valid command");
  });

  test("a click carries the snapshot it was made on", async () => {
    const { app, ben, post, client, slack } = await connected();
    const clicks = [];
    app.action("approve", async ({ ack, body }) => {
      clicks.push(body);
      await ack();
    });
    const card = await post({ blocks: [actions(button("Approve", { value: "v1" }))] });
    await client.chat.update({ channel: card.channel, ts: card.ts, text: "Done" });
    expect(buttonsOf(slack.messages("C0GENERAL")[0])).toEqual([]);
    await ben.click(card, "Approve");
    expect(clicks).toMatchObject([
      { user: { id: "U0BEN" }, container: { message_ts: card.ts }, actions: [{ value: "v1" }] },
    ]);
    expect(clicks[0].actions[0].action_ts > card.ts).toBe(true);
  });

  test("a reply names its thread, and can be withheld or sent again", async () => {
    const { app, ben, post, slack } = await connected();
    const heard = [];
    app.use(async ({ body, context, next }) => {
      heard.push({ ...body.event, retry: Number(context.retryNum ?? 0) });
      await next();
    });
    const card = await post();
    await ben.reply("C0GENERAL", card.ts, "unheard", { deliver: false });
    const { event } = await ben.reply("C0GENERAL", card.ts, "a < b", { retry: 2 });
    await slack.redeliver(event, 3);
    const reply = { text: "a &lt; b", thread_ts: card.ts, parent_user_id: slack.botUserId, channel_type: "channel" };
    await expect.poll(() => heard).toMatchObject([2, 3].map((retry) => ({ ...reply, retry })));
    expect(slack.thread("C0GENERAL", card.ts).map(textOf)).toEqual(["unheard", "a < b"]);
  });

  test("an ack that comes after the clock has leapt is reported as late, not lost", async () => {
    const { app, ana, clock } = await connected();
    app.command("/draft", async ({ ack }) => {
      await clock.sleep(10_000);
      await ack("Here");
    });
    expect(await ana.command("C0GENERAL", "/draft")).toEqual({ acked: true, late: true, body: { text: "Here" } });
  });

  test("a modal reports every kind of input", async () => {
    const options = [option("a"), option("b")];
    const { app, ana } = await withModal(
      modal(
        input("Text", { type: "plain_text_input" }),
        input("Blank", { type: "plain_text_input" }, { optional: true }),
        input("Number", { type: "number_input", is_decimal_allowed: true }),
        input("Select", { type: "static_select", options, initial_option: options[1] }),
        input("Multi", { type: "multi_static_select", options }),
        input("Checks", { type: "checkboxes", options }),
        input("Radio", { type: "radio_buttons", options }),
        input("Date", { type: "datepicker" }),
        input("Who", { type: "users_select" }),
        input("Where", { type: "conversations_select" }),
      ),
    );
    let values: unknown;
    app.view("form", async ({ ack, view }) => {
      values = view.state.values;
      await ack();
    });
    const choices = { Multi: ["a", "B"], Checks: ["a"], radio: "A", Who: "U0BEN", Where: "C0NEWS" };
    await ana.submit({ Text: "a < b", Number: 1.5, Date: "2030-02-01", ...choices });
    expect(values).toMatchObject({
      text: { it: { type: "plain_text_input", value: "a < b" } },
      blank: { it: { value: null } },
      number: { it: { value: "1.5" } },
      select: { it: { selected_option: options[1] } },
      multi: { it: { selected_options: options } },
      checks: { it: { selected_options: [options[0]] } },
      radio: { it: { selected_option: options[0] } },
      date: { it: { selected_date: "2030-02-01" } },
      who: { it: { selected_user: "U0BEN" } },
      where: { it: { selected_conversation: "C0NEWS" } },
    });
    expect(ana.modal()).toBeUndefined();
  });

  test("a modal enforces its inputs and follows the app's response_action", async () => {
    const why = input("Why", { type: "plain_text_input", max_length: 5 });
    const { app, ana } = await withModal(modal(why));
    const answers = [
      { response_action: "errors", errors: { elsewhere: "No" } },
      { response_action: "errors", errors: { why: "Say more" } },
      { response_action: "update", view: modal(section("Second")) },
      { response_action: "push", view: modal(section("Third")) },
      undefined,
      { response_action: "clear" },
    ];
    app.view("form", ({ ack }) => ack(answers.shift()));
    await expect(ana.submit()).rejects.toThrow("Why: Please complete this required field.");
    await expect(ana.submit({ Why: "too long" })).rejects.toThrow("no more than 5");
    await expect(ana.submit({ Why: "ok" })).rejects.toThrow("Slack refused the app's answer");
    await ana.submit({ Why: "ok" });
    expect(ana.modal().errors).toEqual({ why: "Say more" });
    await ana.submit({ Why: "ok" });
    for (const shown of ["Second", "Third", "Second"]) {
      expect(textOf(ana.modal())).toBe(`Form\n${shown}`);
      await ana.submit();
    }
    expect(ana.modal()).toBeUndefined();
  });

  test("a trigger works once, for three seconds", async () => {
    const { app, ana, client, clock } = await connected();
    app.command("/draft", ({ ack, command }) => ack(command.trigger_id));
    const trigger = async () => (await ana.command("C0GENERAL", "/draft")).body.text;
    const open = (trigger_id) => errorOf(client.views.open({ trigger_id, view: modal() }));
    const [first, second] = [await trigger(), await trigger()];
    expect([await open(first), await open(first)]).toEqual(["no error", "exchanged_trigger_id"]);
    clock.advance(3001);
    expect([await open(second), await open("1.2")]).toEqual(["expired_trigger_id", "invalid_trigger_id"]);
  });

  test("a response_url overwrites the card by default, and works five times in half an hour", async () => {
    const { app, ben, post, slack, clock } = await connected();
    const urls = [];
    app.action("approve", async ({ ack, body }) => {
      urls.push(body.response_url);
      await ack();
    });
    const card = await post({ blocks: [actions(button("Approve"))] });
    await ben.click(card, "Approve");
    await ben.click(card, "Approve");
    const headers = { "content-type": "application/json" };
    const send = async (url, body) =>
      (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).status;
    for (let use = 0; use < 4; use++) await send(urls[0], { text: "Psst", replace_original: false });
    expect(ben.notes()).toHaveLength(4);
    expect(slack.messages("C0GENERAL")).toEqual([card]);
    await send(urls[0], { text: "Overwritten" });
    expect(slack.messages("C0GENERAL").map(textOf)).toEqual(["Overwritten"]);
    expect(await send(urls[0], { text: "Sixth" })).toBe(404);
    clock.advance(31 * 60_000);
    expect(await send(urls[1], { text: "Late" })).toBe(404);
  });

  test("App Home is published when opened, and its buttons work", async () => {
    const { app, ana, slack } = await connected();
    app.event("app_home_opened", async ({ event, client }) => {
      await client.views.publish({ user_id: event.user, view: { type: "home", blocks: [actions(button("Go"))] } });
    });
    let click: unknown;
    app.action("go", async ({ ack, body }) => {
      click = body;
      await ack();
    });
    await ana.openHome();
    const home = await slack.until(() => ana.home());
    await ana.click(home, "Go");
    expect(click).toMatchObject({ container: { type: "view", view_id: home.id } });
    expect(click).not.toHaveProperty("response_url");
  });
});

test("Bolt refuses deliveries signed with another secret", async () => {
  const { slack, ana } = await standIn();
  const app = await bolt(slack, "http", { signingSecret: "another" });
  app.command("/draft", ({ ack }) => ack());
  expect(await ana.command("C0GENERAL", "/draft")).toMatchObject({ acked: false });
});

test("Bolt comes back after a refresh and after a dropped socket", async () => {
  const { slack, ana } = await standIn();
  const app = await bolt(slack, "socket", { clientPingTimeout: 2000 });
  app.command("/draft", ({ ack, command }) => (command.text === "drop" ? slack.dropSockets() : ack()));
  slack.disconnect();
  await slack.until(() => slack.openSockets() === 2);
  expect(await ana.command("C0GENERAL", "/draft drop")).toMatchObject({ acked: false });
  await slack.until(() => slack.openSockets() === 1);
  expect(await ana.command("C0GENERAL", "/draft")).toMatchObject({ acked: true });
});

test("a command that is never acked resolves as not acked", async () => {
  const { slack, ana } = await standIn({ ackPatienceMs: 20 });
  await bolt(slack);
  expect(await ana.command("C0GENERAL", "/draft")).toEqual({ acked: false, late: false });
});
