import { readdirSync, readFileSync } from "node:fs";
import { WebClient } from "@slack/web-api";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/cli/config.js";
import { loadWorkflows } from "../../src/cli/workflows.js";
import { startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { METHODS } from "../../src/slack/methods.js";
import { GENERAL, REVIEW, testSlack } from "../support/slack.js";
import { countersign, folderWith, oneStep } from "./support.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const manifest = () => parse(read("manifest.yml"));

test("manifest.yml is what `countersign manifest` prints", async () => {
  expect(read("manifest.yml")).toBe((await countersign("manifest")).stdout);
});

test("every usage hint says what to type", () => {
  const hints = manifest().features.slash_commands.map(({ usage_hint }) => usage_hint.split(" ")[0]);
  expect(hints).toEqual(["topic", "ticket", "ticker", "topic", "help"]);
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
      ["/write", "/refund", "/research", "/brief", "/announce", "/countersign"].map((command) => ({ command, url })),
    );
    expect(settings).toMatchObject({
      socket_mode_enabled: false,
      interactivity: { request_url: url },
      event_subscriptions: { request_url: url },
    });
  },
);

test("the table that the scopes come from lists exactly the methods that are called", () => {
  const source = ["src/slack", "src/cli/doctor"].flatMap((folder) =>
    readdirSync(new URL(`../../${folder}`, import.meta.url), { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => read(`${folder}/${name}`)),
  );
  const called = source.join("\n").matchAll(/\.(?:call|pages)\(\s*"([a-z]+\.[\w.]+)"/g);
  expect(new Set([...called].map(([, method]) => method))).toEqual(new Set(Object.keys(METHODS)));
});

test("without any one of the scopes, Slack refuses something that the app does", async () => {
  const cwd = folderWith({ "workflows/buy.ts": read("examples/workflows/subcommands.ts") });
  const full = parse((await countersign("manifest", { cwd })).stdout);
  const slack = await startSlackStandIn({ manifest: full, rateLimits: false });
  onTestFinished(slack.close);
  const client = new WebClient(slack.botToken, { slackApiUrl: slack.apiUrl, retryConfig: { retries: 0 } });
  const uses = {
    "channels:history": () => client.conversations.history({ channel: GENERAL }),
    "channels:read": () => client.conversations.members({ channel: GENERAL }),
    "chat:write": () => client.chat.postMessage({ channel: GENERAL, text: "A card" }),
    commands: () => slack.as("U0ANA").command(GENERAL, "/draft"),
    "files:read": async () => {
      const { message } = await slack.as("U0ANA").share(GENERAL, "", { name: "a.csv", content: "a" });
      await client.files.info({ file: message.files[0].id });
    },
    "files:write": () => client.files.getUploadURLExternal({ filename: "a.csv", length: 5 }),
    "groups:history": () => client.conversations.history({ channel: REVIEW }),
    "groups:read": () => client.conversations.members({ channel: REVIEW }),
    "im:history": () => client.conversations.history({ channel: slack.directChannel("U0ANA") }),
    "im:write": () => client.conversations.open({ users: "U0ANA" }),
    "usergroups:read": () => client.usergroups.list(),
    "users:read": () => client.users.info({ user: "U0ANA" }),
  };
  const scopes = full.oauth_config.scopes.bot;
  expect(scopes).toEqual(Object.keys(uses));
  for (const scope of scopes) {
    slack.setManifest(full);
    await uses[scope]();
    slack.setManifest({ ...full, oauth_config: { scopes: { bot: scopes.filter((other) => other !== scope) } } });
    await expect(uses[scope](), scope).rejects.toThrow(/missing_scope|\/draft/);
  }
});

const hasReply = (t, card) => t.thread(card).length > 0;
const isListed = async (t) => (await t.runtime.listStalled()).length > 0;

/** For each event: where the card is, what someone does, and how to tell that the app has noticed. */
const EVENTS = {
  app_home_opened: [GENERAL, (t) => t.ben.openHome(), (t) => t.ben.home() !== undefined],
  channel_archive: [GENERAL, (t) => t.ben.archive(GENERAL), isListed],
  channel_left: [GENERAL, (t) => t.ben.removeApp(GENERAL), isListed],
  group_archive: [REVIEW, (t) => t.ben.archive(REVIEW), isListed],
  group_left: [REVIEW, (t) => t.ben.removeApp(REVIEW), isListed],
  "message.channels": [GENERAL, (t, card) => t.reply(t.ben, card, "Shorter"), hasReply],
  "message.groups": [REVIEW, (t, card) => t.reply(t.ben, card, "Shorter"), hasReply],
  "message.im": [
    REVIEW,
    async (t, card) => {
      await t.reply(t.ben, card, "@ana which day?");
      await t.reply(t.ana, t.directMessages(t.ana)[0], "Monday");
    },
    hasReply,
  ],
};

test.each(manifest().settings.event_subscriptions.bot_events)("without %s, the app misses something", async (event) => {
  const [channel, act, hasNoticed] = EVENTS[event];
  for (const subscribed of [true, false]) {
    const t = await testSlack({ review: { channel } });
    await t.draft();
    const card = t.card(channel);
    const changed = manifest();
    const events = changed.settings.event_subscriptions.bot_events;
    if (!subscribed) events.splice(events.indexOf(event), 1);
    t.slack.setManifest(changed);
    await t.done(act(t, card));
    expect(await hasNoticed(t, card)).toBe(subscribed);
  }
});

test.each(manifest().features.slash_commands)("$command does something", async ({ command, usage_hint }) => {
  const cwd = folderWith({});
  const workflows = await loadWorkflows(cwd, loadConfig({ cwd, env: {} }));
  const t = await testSlack({ workflows, rehearsal: true, review: { approvers: ["U0BEN"] } });
  await t.done(t.ana.command(GENERAL, `${command} ${usage_hint.split(" ")[0]}`));
  expect(t.lastNote(t.ana)).toMatch(/^Working on|\/countersign stalled/);
});
