import express from "express";
import { expect, test } from "vitest";
import { listening } from "../support/listening.js";
import { bolt, manifestWith, standIn } from "./harness.js";

const channel = "C0GENERAL";

/** A bare endpoint, for answers that Bolt would not give. */
async function endpoint(slack, answer) {
  const tries = [];
  const app = express().use((request, response) => {
    tries.push([request.get("x-slack-retry-num"), request.get("x-slack-retry-reason")]);
    answer(response, tries.length);
  });
  slack.deliverTo(await listening(app));
  return tries;
}

async function overhear(slack) {
  const heard = [];
  const app = await bolt(slack, "socket", { ignoreSelf: false });
  app.use(async ({ body, context }) => void heard.push({ ...body.event, retry: context.retryNum }));
  return heard;
}

test("an event sent while no socket is open arrives as a retry, a minute later or five more", async () => {
  const { slack, ana, clock } = await standIn();
  expect(await ana.say(channel, "early")).toMatchObject({ acked: false });
  await slack.as("U0BEN").say(channel, "unheard", { deliver: false });
  clock.advance(60_000);
  await ana.say(channel, "late");
  const heard = await overhear(slack);
  clock.advance(60_000);
  await expect.poll(() => heard).toMatchObject([{ text: "late", retry: 2 }]);
  clock.advance(240_000);
  await expect.poll(() => heard.slice(1)).toMatchObject([{ text: "early", retry: 3 }]);
});

test("an error is retried at once, with Slack's headers", async () => {
  const { slack, ana } = await standIn();
  const tries = await endpoint(slack, (response, count) => response.status(count === 1 ? 500 : 200).end());
  await ana.say(channel, "Hi");
  await slack.until(() => tries.length === 2);
  expect(tries[1]).toEqual(["1", "http_error"]);
});

test("an ack that misses the deadline is retried", async () => {
  const { slack, ana, clock } = await standIn();
  const tries = await endpoint(slack, (response, count) => (count === 1 ? clock.advance(3000) : response.end()));
  void ana.say(channel, "Hi");
  await slack.until(() => tries.length === 2);
  expect(tries[1]).toEqual(["1", "http_timeout"]);
});

test("X-Slack-No-Retry stops the retries", async () => {
  const { slack, ana, clock } = await standIn();
  const tries = await endpoint(slack, (response) => response.set("x-slack-no-retry", "1").sendStatus(500));
  await ana.say(channel, "One");
  clock.advance(600_000);
  await ana.say(channel, "Two");
  expect(tries.map(([retry]) => retry)).toEqual([undefined, undefined]);
});

test("the app hears its own posts and edits, and only what it subscribes to and is in", async () => {
  const { slack, ana, ben, post, client } = await standIn({ manifest: manifestWith({ without: "message.groups" }) });
  const heard = await overhear(slack);
  await ben.say("C0REVIEW", "not subscribed");
  await ana.say("C0RANDOM", "not a member");
  await ana.say(slack.directChannel("U0ANA", "U0BEN"), "between people");
  const { ts } = await post();
  await client.chat.update({ channel, ts, text: "Changed" });
  await ana.say(slack.directChannel("U0ANA"), "to the app");
  await expect
    .poll(() => heard)
    .toMatchObject([
      { ts, bot_id: expect.any(String) },
      {
        subtype: "message_changed",
        hidden: true,
        message: { ts, text: "Changed" },
        previous_message: { text: "Hello" },
      },
      { channel_type: "im", text: "to the app" },
    ]);
});
