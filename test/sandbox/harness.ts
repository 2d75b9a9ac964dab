import type { AddressInfo } from "node:net";
import { App, LogLevel, SocketModeReceiver } from "@slack/bolt";
import { WebClient } from "@slack/web-api";
import { onTestFinished } from "vitest";
import { type SlackStandInOptions, startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { fakeClock } from "../../src/testing/fake-clock.js";

const SCOPES = [
  ...["channels:history", "channels:read", "chat:write", "commands", "groups:history", "groups:read"],
  ...["im:history", "im:write", "usergroups:read", "users:read"],
];
const EVENTS = ["message.channels", "message.groups", "message.im", "app_home_opened"];

export const manifestWith = ({ without = "", home = true } = {}) => ({
  display_information: { name: "Countersign" },
  features: {
    app_home: { home_tab_enabled: home, messages_tab_enabled: true },
    slash_commands: [{ command: "/draft", description: "Write a draft", usage_hint: "topic", should_escape: true }],
  },
  oauth_config: { scopes: { bot: SCOPES.filter((scope) => scope !== without) } },
  settings: {
    interactivity: { is_enabled: true },
    event_subscriptions: { bot_events: EVENTS.filter((event) => event !== without) },
  },
});

const clientOptions = (slack) => ({
  slackApiUrl: slack.apiUrl,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  logLevel: LogLevel.ERROR,
});

export async function standIn(options: Partial<SlackStandInOptions> = {}) {
  const clock = fakeClock();
  const slack = await startSlackStandIn({ manifest: manifestWith(), clock, ...options });
  onTestFinished(() => slack.close());
  const client = new WebClient(slack.botToken, clientOptions(slack));
  const post = async (args = {}) => {
    const { channel, ts } = await client.chat.postMessage({ channel: "C0GENERAL", text: "Hello", ...args });
    const all = slack.messages(channel).flatMap((root) => [root, ...slack.thread(channel, root.ts)]);
    return all.find((message) => message.ts === ts);
  };
  return { slack, clock, client, post, ana: slack.as("U0ANA"), ben: slack.as("U0BEN") };
}

/** Real Bolt, connected to the stand-in. It drops its socket after a silence of `clientPingTimeout`, and waits as long to reconnect. */
export async function bolt(slack, mode = "socket", { clientPingTimeout = 60_000, ...options } = {}) {
  const common = { token: slack.botToken, clientOptions: clientOptions(slack), logLevel: LogLevel.ERROR };
  const receiver =
    mode === "socket"
      ? new SocketModeReceiver({
          appToken: slack.appToken,
          logLevel: LogLevel.ERROR,
          clientPingTimeout,
          installerOptions: { clientOptions: { slackApiUrl: slack.apiUrl } },
        })
      : undefined;
  const app = new App({
    ...common,
    receiver,
    signingSecret: slack.signingSecret,
    deferInitialization: true,
    ...options,
  });
  await app.init();
  if (receiver) await app.start();
  else {
    const server = await app.start({ port: 0, host: "127.0.0.1" });
    slack.deliverTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`);
  }
  onTestFinished(async () => void (await app.stop()));
  return app;
}

/** The error code of a failed Web API call. */
export const errorOf = (call: Promise<unknown>) =>
  call.then(
    () => "no error",
    (error) => error.data?.error ?? error.code,
  );

export const plain = (text: string) => ({ type: "plain_text" as const, text });
export const section = (text: string, more = {}) => ({ type: "section", text: { type: "mrkdwn", text, ...more } });
export const button = (label: string, more = {}) => ({
  type: "button",
  text: plain(label),
  action_id: label.toLowerCase(),
  ...more,
});
export const actions = (...elements: object[]) => ({ type: "actions", elements });
export const richText = (...elements: object[]) => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements }],
});
export const input = (label: string, element: object, more = {}) => ({
  type: "input",
  block_id: label.toLowerCase(),
  label: plain(label),
  element: { action_id: "it", ...element },
  ...more,
});
export const modal = (...blocks: object[]) => ({
  type: "modal" as const,
  callback_id: "form",
  title: plain("Form"),
  submit: plain("Send"),
  blocks,
});
export const option = (value: string) => ({ value, text: plain(value.toUpperCase()) });
