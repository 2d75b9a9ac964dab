import { expect, test } from "vitest";
import { clientOptions, SlackApi } from "../../src/slack/api.js";
import { retract } from "../../src/slack/out/retract.js";
import { standIn } from "../sandbox/harness.js";

const channel = "C0GENERAL";
const silent = { debug() {}, info() {}, warn() {}, error() {} };

async function connected() {
  const t = await standIn();
  return { ...t, api: new SlackApi(t.slack.botToken, clientOptions(t.slack.apiUrl, silent), t.clock) };
}

test("a deletion whose answer was lost can be tried again, and other refusals are passed on", async () => {
  const { slack, api, post, ana } = await connected();
  const ours = await post();
  slack.fault("chat.delete", { drop: "after", times: 1 });
  await expect(retract(api, ours)).rejects.toMatchObject({ untouched: false });
  await retract(api, ours);
  expect(slack.messages(channel)).toEqual([]);
  const { message } = await ana.say(channel, "Mine");
  await expect(api.call("chat.delete", { channel: message.channel, ts: message.ts })).rejects.toMatchObject({
    code: "cant_delete_message",
  });
});
