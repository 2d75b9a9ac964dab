import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fakeClock, scriptedModel } from "countersign/testing";
import { onTestFinished } from "vitest";
import { Runtime } from "../../src/runtime/runtime.js";
import { buttonsOf, startSlackStandIn, textOf } from "../../src/sandbox/slack/index.js";
import { startSlackApp } from "../../src/slack/app.js";
import { commandsFor } from "../../src/slack/commands.js";
import { manifestFor } from "../../src/slack/manifest.js";
import { openDatabase } from "../../src/store/open.js";
import { newDatabase } from "./database.js";
import draft from "./plain-draft.js";

export { textOf };
export const GENERAL = "C0GENERAL";
export const NEWS = "C0NEWS";
export const REVIEW = "C0REVIEW";
export const RANDOM = "C0RANDOM";
export const labels = (message) => buttonsOf(message).map(({ label }) => label);

/** The real app, through real Bolt, against the stand-in. Drafts are numbered and, by default, published in #news. */
export async function testSlack({
  mode = "socket",
  review = {},
  publish = { channel: NEWS },
  tiers,
  own,
  script,
  attach,
  rehearsal,
  limits,
  database,
  workflows = [draft],
  ...rest
} = {}) {
  const clock = fakeClock();
  let clockError = 0;
  let drafts = 0;
  const model = scriptedModel(script ?? (() => `Draft number ${++drafts} of the text.`));
  const forEach = (settings) => Object.fromEntries(workflows.map(({ name }) => [name, settings]));
  const slack = await startSlackStandIn({
    manifest: manifestFor(commandsFor(workflows, forEach({ ...own }))),
    clock,
    ackPatienceMs: rest.ackPatienceMs,
  });
  const logs = [];
  const record = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const log = { debug: record("debug"), info: record("info"), warn: record("warn"), error: record("error") };

  const server = createServer((request, response) =>
    t.app?.isReady() ? t.app.requestListener(request, response) : response.writeHead(503).end(),
  );
  if (mode === "http") {
    await once(server.listen(0, "127.0.0.1"), "listening");
    slack.deliverTo(`http://127.0.0.1:${server.address().port}/slack/events`);
  }

  const t = {
    slack,
    clock,
    model,
    logs,
    database: database ?? (await newDatabase()),
    app: undefined,
    runtime: undefined,
    ana: slack.as("U0ANA"),
    ben: slack.as("U0BEN"),
    chloe: slack.as("U0CHLOE"),
    dev: slack.as("U0DEV"),
    async start(changed = {}) {
      const db = await openDatabase(t.database, "driver");
      const secret = mode === "http" ? { signingSecret: slack.signingSecret } : { appToken: slack.appToken };
      t.app = await startSlackApp({
        db,
        credentials: { botToken: slack.botToken, apiUrl: slack.apiUrl, ...secret },
        workflows: changed.workflows ?? workflows,
        settings: {
          admins: [],
          stalledAfter: 86_400_000,
          workflows: forEach({ ...own, tiers, review: changed.review ?? review, publish: changed.publish ?? publish }),
          ...rest,
        },
        model,
        clock: { ...clock, now: () => clock.now() + clockError },
        log,
        attach,
        rehearsal,
        limits,
        onFatal: (error) => log.error({}, error.message),
      }).catch((error) => db.close().then(() => Promise.reject(error)));
      t.runtime = new Runtime(t.app.engine);
    },
    /** Stops with no grace, as a crash would. */
    async stop() {
      await t.app?.close(0);
      await slack.until(() => slack.openSockets() === 0);
    },
    async restart(changed) {
      await t.stop();
      await t.start(changed);
    },
    /** Resolves when the app has done all that it can do without more time or people. */
    async quiet() {
      await nextTurn();
      await t.app.engine.idle();
    },
    /** Puts the app's clock this far ahead of Slack's. Timers run on as they were, as real ones do. */
    setClock(ahead) {
      clockError = ahead;
    },
    async after(ms) {
      clock.advance(ms);
      await t.quiet();
    },
    /** Waits for someone's action to be acknowledged and then dealt with. */
    async done(action) {
      const ack = await action;
      await t.quiet();
      return ack;
    },
    ours: (messages) => messages.filter(({ user, subtype }) => user === slack.botUserId && !subtype),
    cards: (channel = GENERAL) => t.ours(slack.messages(channel)),
    card: (channel = GENERAL) => t.cards(channel).at(-1),
    thread: (card) => t.ours(slack.thread(card.channel, card.ts)),
    published: () => t.cards(NEWS).map(textOf),
    directMessages: (person) => t.cards(slack.directChannel(person.id)),
    lastNote: (person) => textOf(person.notes().at(-1) ?? { text: "" }),
    async draft(text = "our launch", channel = GENERAL) {
      await t.done(t.ana.command(channel, `/draft ${text}`));
      return t.card(channel);
    },
    click: (person, surface, label) => t.done(person.click(surface, label)),
    reply: (person, card, text, options) => t.done(person.reply(card.channel, card.ts, text, options)),
    async openModal(person, surface, label) {
      await person.click(surface, label);
      return slack.until(() => person.modal());
    },
    async fillIn(person, surface, label, answers) {
      await t.openModal(person, surface, label);
      return t.done(person.submit(answers));
    },
    async countersign(person, text) {
      await t.done(person.command(GENERAL, `/countersign ${text}`));
      return t.lastNote(person);
    },
    async run() {
      const [{ id }] = await t.runtime.listRuns({ newestFirst: true });
      return t.runtime.getRun(id);
    },
  };
  onTestFinished(async () => {
    await t.app?.close(0);
    await slack.close();
    server.close();
    server.closeAllConnections();
  });
  await t.start();
  return t;
}
