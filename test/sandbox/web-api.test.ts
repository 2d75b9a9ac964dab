import { WebClient } from "@slack/web-api";
import { describe, expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { bolt, errorOf, manifestWith, section, standIn } from "./harness.js";

const channel = "C0GENERAL";

describe("access", () => {
  test("a token must be the right one for the method", async () => {
    const { slack } = await standIn();
    const as = (token) => errorOf(new WebClient(token, { slackApiUrl: slack.apiUrl }).auth.test());
    const errors = await Promise.all([undefined, "xoxb-wrong", slack.appToken, slack.botToken].map(as));
    expect(errors).toEqual(["not_authed", "invalid_auth", "not_allowed_token_type", "no error"]);
  });

  test.each([
    ["chat:write", "chat.postMessage", { channel, text: "Hi" }],
    ["channels:history", "conversations.history", { channel }],
    ["groups:history", "conversations.history", { channel: "C0REVIEW" }],
    ["groups:read", "conversations.members", { channel: "C0REVIEW" }],
    ["groups:read", "conversations.list", { types: "public_channel,private_channel" }],
    ["channels:read", "conversations.info", { channel }],
    ["im:write", "conversations.open", { users: "U0ANA" }],
    ["users:read", "users.info", { user: "U0ANA" }],
    ["usergroups:read", "usergroups.list", {}],
  ])("%s is needed for %s", async (without, method, args) => {
    const { slack, client } = await standIn();
    expect(await errorOf(client.apiCall(method, args))).toBe("no error");
    slack.setManifest(manifestWith({ without }));
    expect(await errorOf(client.apiCall(method, args))).toBe("missing_scope");
  });

  test("the app posts only where it is a member", async () => {
    const { slack, post, ana } = await standIn();
    slack.workspace.removeMember("C0REVIEW", slack.botUserId);
    slack.workspace.archive("C0NEWS");
    const places = ["C0RANDOM", "C0REVIEW", "C0NEWS", slack.directChannel("U0ANA", "U0BEN"), "U0ANA"];
    expect(await Promise.all(places.map((channel) => errorOf(post({ channel }))))).toEqual([
      "not_in_channel",
      "channel_not_found",
      "is_archived",
      "channel_not_found",
      "no error",
    ]);
    expect(slack.messages(slack.directChannel("U0ANA"))).toHaveLength(1);
    const { event } = await ana.invite("C0RANDOM", slack.botUserId);
    expect(event.event).toMatchObject({ subtype: "channel_join", user: slack.botUserId });
    expect(await errorOf(post({ channel: "C0RANDOM" }))).toBe("no error");
  });

  test("look-ups follow changes to people and groups", async () => {
    const { slack, client } = await standIn();
    slack.workspace.deactivate("U0BEN");
    slack.workspace.setGroupMembers("S0LEGAL", ["U0DEV"]);
    expect((await client.users.info({ user: "U0BEN" })).user).toMatchObject({ deleted: true, team_id: slack.teamId });
    expect((await client.users.info({ user: "U0OUTSIDER" })).user.team_id).not.toBe(slack.teamId);
    expect((await client.usergroups.users.list({ usergroup: "S0LEGAL" })).users).toEqual(["U0DEV"]);
    expect(await errorOf(client.conversations.open({ users: "U0BEN" }))).toBe("user_disabled");
  });
});

describe("messages", () => {
  test("history comes in pages, newest first, unshifted by new messages", async () => {
    const { client, ana } = await standIn();
    const said = [];
    for (const text of "abcde") said.push((await ana.say(channel, text)).message);
    await ana.reply(channel, said[4].ts, "not in history");
    const pages = [];
    for await (const page of client.paginate("conversations.history", { channel, limit: 2, oldest: said[0].ts })) {
      pages.push(page.messages.map(({ text }) => text).join(""));
      await ana.say(channel, "new");
    }
    expect(pages).toEqual(["ed", "cb"]);
    expect(await errorOf(client.conversations.history({ channel, cursor: "nonsense" }))).toBe("invalid_cursor");
  });

  test("replies begin with the root, whatever the bounds", async () => {
    const { client, post, ben } = await standIn();
    const { ts } = await post();
    const first = await ben.reply(channel, ts, "first");
    await ben.reply(channel, ts, "second", { broadcast: true });
    expect((await client.conversations.replies({ channel, ts, oldest: first.message.ts })).messages).toMatchObject([
      { ts, reply_count: 2 },
      { text: "second", subtype: "thread_broadcast" },
    ]);
  });

  test("metadata survives an update, is read only on request, and is dropped if its type has a dot", async () => {
    const { client, post } = await standIn();
    const metadata = { event_type: "card", event_payload: { id: 1 } };
    const { ts } = await post({ metadata });
    await client.chat.update({ channel, ts, text: "Changed" });
    await post({ metadata: { ...metadata, event_type: "a.card" } });
    const read = async (include_all_metadata) =>
      (await client.conversations.history({ channel, include_all_metadata })).messages.map((one) => one.metadata);
    expect(await read(true)).toEqual([undefined, metadata]);
    expect(await read(false)).toEqual([undefined, { event_type: "card" }]);
  });

  test("a post to a deleted message lands at the top level, unless replies keep its thread", async () => {
    const { slack, post, ben } = await standIn();
    const [lonely, answered] = [await post(), await post()];
    await ben.reply(channel, answered.ts, "Hm");
    slack.deleteMessage(lonely);
    slack.deleteMessage(answered);
    expect((await post({ thread_ts: lonely.ts })).thread_ts).toBeUndefined();
    expect((await post({ thread_ts: answered.ts })).thread_ts).toBe(answered.ts);
    expect(slack.messages(channel)[0].subtype).toBe("tombstone");
  });

  test("the app changes only its own messages", async () => {
    const { client, post, ana, slack } = await standIn();
    const { message } = await ana.say(channel, "Mine");
    const { ts } = await post({ blocks: [section("Card")] });
    expect(await errorOf(client.chat.update({ channel, ts: message.ts, text: "x" }))).toBe("cant_update_message");
    expect(await errorOf(client.chat.update({ channel, ts, text: "x".repeat(4001) }))).toBe("msg_too_long");
    await client.chat.delete({ channel, ts });
    expect(await errorOf(client.chat.update({ channel, ts, text: "x" }))).toBe("message_not_found");
    expect(slack.messages(channel).map(textOf)).toEqual(["Mine"]);
  });

  test("a deletion is announced, and a message with replies leaves a tombstone that cannot be deleted", async () => {
    const { client, post, ben, slack } = await standIn();
    const [lonely, answered] = [await post(), await post()];
    const { message: reply } = await ben.reply(channel, answered.ts, "Hm");
    const heard = [];
    (await bolt(slack)).event("message", async ({ event }) => void heard.push(event));
    const errors = [];
    for (const { ts } of [reply, lonely, lonely, answered, answered]) {
      errors.push(await errorOf(client.chat.delete({ channel, ts })));
    }
    expect(errors).toEqual(["cant_delete_message", "no error", "message_not_found", "no error", "message_not_found"]);
    await expect
      .poll(() => heard)
      .toMatchObject([
        { subtype: "message_deleted", hidden: true, deleted_ts: lonely.ts, previous_message: { text: "Hello" } },
        { subtype: "message_changed", message: { subtype: "tombstone", ts: answered.ts, reply_count: 1 } },
      ]);
  });

  test("a note needs its reader in the channel, and shows in a thread only if that has replies", async () => {
    const { client, post, ben } = await standIn();
    const note = (args) => client.chat.postEphemeral({ channel, user: "U0BEN", text: "Psst", ...args });
    expect(await errorOf(note({ channel: "C0REVIEW", user: "U0ANA" }))).toBe("user_not_in_channel");
    const { ts } = await post();
    await note({ thread_ts: ts, text: "Unseen" });
    await ben.reply(channel, ts, "Hm");
    await note({ thread_ts: ts });
    expect(ben.notes().map(textOf)).toEqual(["Psst"]);
  });
});

describe("rate limits", () => {
  test("a channel takes a short burst, then one post a second", async () => {
    const { post, clock } = await standIn();
    for (let count = 0; count < 5; count++) await post();
    await expect(post()).rejects.toMatchObject({ retryAfter: 1 });
    await post({ channel: "C0NEWS" });
    clock.advance(1000);
    await post();
    await expect(post()).rejects.toMatchObject({ retryAfter: 1 });
  });

  test("a method has its tier's calls per minute", async () => {
    const { client, clock } = await standIn();
    for (let count = 0; count < 20; count++) await client.usergroups.list();
    clock.advance(15_000);
    await expect(client.usergroups.list()).rejects.toMatchObject({ retryAfter: 45 });
    clock.advance(45_000);
    expect(await errorOf(client.usergroups.list())).toBe("no error");
  });

  test("they can be turned off", async () => {
    const { post, slack } = await standIn({ rateLimits: false });
    for (let count = 0; count < 8; count++) await post();
    expect(new Set(slack.messages(channel).map(({ ts }) => ts)).size).toBe(8);
  });
});

describe("faults", () => {
  test.each([
    [{ error: "fatal_error" }, "fatal_error", 0],
    [{ error: "fatal_error", written: true }, "fatal_error", 1],
    [{ status: 503 }, "slack_webapi_http_error", 0],
    [{ retryAfter: 30 }, "slack_webapi_rate_limited_error", 0],
    [{ drop: "before" }, "slack_webapi_request_error", 0],
    [{ drop: "after" }, "slack_webapi_request_error", 1],
  ])("%j fails with %s and stores %i", async (fault, error, stored) => {
    const { slack, post } = await standIn();
    slack.fault("chat.postMessage", { ...fault, times: 1, when: (args) => args.channel === channel });
    await post({ channel: "C0NEWS" });
    expect(await errorOf(post())).toBe(error);
    expect(slack.messages(channel)).toHaveLength(stored);
    expect(await errorOf(post())).toBe("no error");
  });

  test.each([
    ["before", 0],
    ["after", 1],
  ])("a call held %s its write waits for release", async (hold, stored) => {
    const { slack, post, client } = await standIn();
    const fault = slack.fault("chat.postMessage", { hold });
    const posting = post();
    await slack.until(() => fault.hits);
    expect(await Promise.race([posting, client.auth.test().then(() => "held")])).toBe("held");
    expect(slack.messages(channel)).toHaveLength(stored);
    fault.release();
    const { ts } = await posting;
    expect(slack.calls[0]).toMatchObject({ method: "chat.postMessage", args: { channel }, result: { ok: true, ts } });
  });
});
