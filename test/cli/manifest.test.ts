import { readdirSync, readFileSync } from "node:fs";
import { WebClient } from "@slack/web-api";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { METHODS } from "../../src/slack/methods.js";
import { GENERAL, REVIEW, testSlack } from "../support/slack.js";
import { countersign, folderWith, oneStep } from "./support.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const manifest = () => parse(read("manifest.yml"));

test("manifest.yml is what `countersign manifest` prints", async () => {
  expect(read("manifest.yml")).toBe((await countersign("manifest")).stdout);
});

test.each(["https://bot.example", "https://bot.example/", "https://bot.example/slack/events"])(
  "--url %s gives HTTP mode, with the folder's own commands",
  async (address) => {
    const cwd = folderWith({
      "workflows/a.ts": oneStep("announce"),
      "countersign.yml": "workflows: { draft: { command: /write } }",
    });
    const { features, settings } = parse((await countersign(`manifest --url ${address}`, { cwd })).stdout);
    const url = "https://bot.example/slack/events";
    expect(features.slash_commands).toMatchObject(
      ["/write", "/announce", "/countersign"].map((command) => ({ command, url })),
    );
    expect(settings).toMatchObject({
      socket_mode_enabled: false,
      interactivity: { request_url: url },
      event_subscriptions: { request_url: url },
    });
  },
);

test("the table that the scopes come from lists exactly the methods that are called", () => {
  const files = readdirSync(new URL("../../src/slack", import.meta.url), { recursive: true });
  const source = files.filter((name) => name.endsWith(".ts")).map((name) => read(`src/slack/${name}`));
  const called = source.join("\n").matchAll(/\.(?:call|pages)\(\s*"([a-z]+\.[\w.]+)"/g);
  expect(new Set([...called].map(([, method]) => method))).toEqual(new Set(Object.keys(METHODS)));
});

test("without any one of the scopes, Slack refuses something that the app does", async () => {
  const slack = await startSlackStandIn({ manifest: manifest(), rateLimits: false });
  onTestFinished(slack.close);
  const client = new WebClient(slack.botToken, { slackApiUrl: slack.apiUrl, retryConfig: { retries: 0 } });
  const uses = {
    "channels:history": () => client.conversations.history({ channel: GENERAL }),
    "channels:read": () => client.conversations.members({ channel: GENERAL }),
    "chat:write": () => client.chat.postMessage({ channel: GENERAL, text: "A card" }),
    commands: () => slack.as("U0ANA").command(GENERAL, "/draft"),
    "groups:history": () => client.conversations.history({ channel: REVIEW }),
    "groups:read": () => client.conversations.members({ channel: REVIEW }),
    "im:history": () => client.conversations.history({ channel: slack.directChannel("U0ANA") }),
    "im:write": () => client.conversations.open({ users: "U0ANA" }),
    "usergroups:read": () => client.usergroups.list(),
    "users:read": () => client.users.info({ user: "U0ANA" }),
  };
  const scopes = manifest().oauth_config.scopes.bot;
  expect(scopes).toEqual(Object.keys(uses));
  for (const scope of scopes) {
    slack.setManifest(manifest());
    await uses[scope]();
    slack.setManifest({ ...manifest(), oauth_config: { scopes: { bot: scopes.filter((other) => other !== scope) } } });
    await expect(uses[scope](), scope).rejects.toThrow(/missing_scope|\/draft/);
  }
});

test.each(manifest().settings.event_subscriptions.bot_events)("some replies arrive only with %s", async (event) => {
  const channel = event === "message.channels" ? GENERAL : REVIEW;
  const t = await testSlack({ review: { channel } });
  await t.draft();
  const card = t.card(channel);
  await t.reply(t.ben, card, "@ana which day?");
  const [person, root] = event === "message.im" ? [t.ana, t.directMessages(t.ana)[0]] : [t.ben, card];
  const without = manifest();
  const events = without.settings.event_subscriptions.bot_events;
  events.splice(events.indexOf(event), 1);

  t.slack.setManifest(without);
  await t.reply(person, root, "Say Monday");
  expect(t.thread(card)).toEqual([]);
  t.slack.setManifest(manifest());
  await t.reply(person, root, "Say Tuesday");
  expect(t.thread(card)).not.toEqual([]);
});

test.each(manifest().features.slash_commands)("$command does something", async ({ command, usage_hint }) => {
  const t = await testSlack();
  await t.done(t.ana.command(GENERAL, `${command} ${usage_hint.split(" ")[0]}`));
  expect(t.lastNote(t.ana)).toMatch(/^Working on|\/countersign stalled/);
});
