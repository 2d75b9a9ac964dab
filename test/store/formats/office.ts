import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { executor, humanReview, question, records, workflow } from "../../../src/index.js";
import { Runtime } from "../../../src/runtime/runtime.js";
import { startSlackStandIn } from "../../../src/sandbox/slack/index.js";
import { startSlackApp } from "../../../src/slack/app.js";
import { commandsFor } from "../../../src/slack/commands.js";
import { manifestFor } from "../../../src/slack/manifest.js";
import { openSqlite } from "../../../src/store/sqlite/index.js";
import { fakeClock } from "../../../src/testing/fake-clock.js";

// The fixtures hold unfinished runs of these workflows, so their ids, schemas and effects' names must stay as they are.

export const FILES = ["runs.db", "slack.db"];
export const GENERAL = "C0GENERAL";
export const NEWS = "C0NEWS";
export const tally = records({ name: "tally", schema: z.object({ run: z.string() }) });

const Note = z.object({ name: z.string(), text: z.string() });
const colour = question({ name: "colour", answer: z.object({ colour: z.string() }) });

/** Long enough to be stored as a part of its own. */
export const textFor = (name) => `${name}: ${"Grüße, 世界. ".repeat(60)}`.trim();

/** `at(place, name)` is where the generator has a run hang or fail. */
function workflowsFor({ at, paid }) {
  const write = executor({
    id: "write",
    input: z.string(),
    async run(name, ctx) {
      await at("write", name);
      if (name === "asking") await ctx.ask(colour, "Which colour?");
      await ctx.records(tally).update(name, () => ({ run: ctx.run.id }));
      return { name, text: textFor(name) };
    },
  });
  const review = humanReview({ id: "review", subject: Note, show: ({ name, text }) => ({ title: name, body: text }) });
  const rewrite = executor({
    id: "rewrite",
    input: review.revised,
    async run({ request: { subject }, feedback }) {
      await at("rewrite", subject.name);
      return { ...subject, text: `${subject.text} ${feedback}` };
    },
  });
  const pay = executor({
    id: "pay",
    input: review.approved,
    async run({ request: { subject } }, ctx) {
      const { name, text } = subject;
      const lookup = name === "effect unknown" ? undefined : (key) => paid.find((each) => each === key);
      const send = async (key) => {
        paid.push(key);
        await at("pay", name);
        return key;
      };
      await ctx.once("pay", send, { lookup });
      await ctx.publish({ channel: NEWS, body: `Published ${name}` });
      ctx.output(text);
    },
  });
  return ["note", "pair", "brief", "retired"].map((name) =>
    workflow({ name, start: write })
      .edge(write, review)
      .edge(review.revised, rewrite)
      .edge(rewrite, review)
      .edge(review.approved, pay)
      .build(),
  );
}

const SETTINGS = {
  note: {},
  pair: { review: { approvers: ["U0BEN", "U0CHLOE"], quorum: 2 } },
  brief: { review: { expireAfter: "1h" } },
  retired: {},
};

/** The real app and the Slack stand-in, on the files in a folder. */
export async function openOffice(folder, { now, paid = [], at = () => {} }) {
  const clock = fakeClock({ start: new Date(now) });
  const workflows = workflowsFor({ at, paid });
  const slack = await startSlackStandIn({
    manifest: manifestFor(commandsFor(workflows, SETTINGS)),
    stateFile: join(folder, "slack.db"),
    rateLimits: false,
    clock,
  });
  const errors = [];
  const app = await startSlackApp({
    db: openSqlite(join(folder, "runs.db"), "driver"),
    credentials: { botToken: slack.botToken, appToken: slack.appToken, apiUrl: slack.apiUrl },
    workflows,
    settings: { admins: [], stalledAfter: 86_400_000, workflows: SETTINGS },
    clock,
    log: { debug() {}, info() {}, warn() {}, error: (fields, message) => errors.push({ message, ...fields }) },
    onFatal: (error) => errors.push(error),
  });
  const runtime = new Runtime(app.engine);
  const ours = (channel) => slack.messages(channel).filter(({ user, subtype }) => user === slack.botUserId && !subtype);
  return {
    app,
    slack,
    clock,
    runtime,
    workflows,
    errors,
    ours,
    run: async (name) => runtime.getRun((await runtime.listRuns()).find(({ title }) => title === name).id),
    card: (name) => ours(GENERAL).find(({ text }) => text.startsWith(`${name}.`)),
    async done(action) {
      await action;
      await nextTurn();
      await app.engine.idle();
    },
    async close() {
      await app.close(0);
      await slack.close();
    },
  };
}
