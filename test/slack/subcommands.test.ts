import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { CountersignError, subcommand, workflow } from "countersign";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { commandsFor } from "../../src/slack/commands.js";
import { SlackFiles } from "../../src/slack/files.js";
import { manifestFor } from "../../src/slack/manifest.js";
import { listening } from "../support/listening.js";
import { reviewOf, tempDir } from "../support/runtime.js";
import { GENERAL, testSlack, textOf } from "../support/slack.js";

const LIST = { name: "list.csv", content: "tea,ríce" };
const report = subcommand({
  description: "Get the report",
  input: z.object({ month: z.string().default("May") }),
  run: async ({ input, by }) => ({ text: `${input.month} for ${by}`, file: { name: "r.csv", content: "é,1\n" } }),
});
const importing = (run) =>
  subcommand({ description: "Read a list", takesFile: true, input: z.object({ unit: z.string().default("kg") }), run });
const echo = importing(async ({ file, input }) => {
  file.open().destroy();
  return { text: `${file.name}: ${await text(file.open())} in ${input.unit}` };
});
const flow = (subcommands, extras = {}) =>
  workflow({ name: "shop", start: reviewOf("review", z.string()), subcommands, ...extras }).build();

async function shop({ subcommands = { report, "stock import": echo }, extras = {}, ...options } = {}) {
  const t = await testSlack({ workflows: [flow(subcommands, extras)], review: { approvers: ["@legal"] }, ...options });
  const inbox = (person) => t.slack.directChannel(person.id);
  return Object.assign(t, {
    type: (person, words) => t.done(person.command(GENERAL, `/shop ${words}`)).then(() => t.lastNote(person)),
    share: (person, words = "", ...files) => person.share(inbox(person), words, ...(files.length ? files : [LIST])),
    send: (person, ...rest) => t.done(t.share(person, ...rest)).then(() => t.said(person).at(-1)),
    said: (person) => t.directMessages(person).map(textOf),
    received: (person) =>
      t.slack
        .messages(inbox(person))
        .flatMap(({ user, files = [] }) => (user === t.slack.botUserId ? files : []))
        .map(({ id, name }) => [name, t.slack.files.bytesOf(id).toString()]),
    callsOf: (method) => t.slack.calls.filter((call) => call.method === method),
    async audit() {
      const lines = [];
      for await (const line of t.runtime.exportAudit()) lines.push(line);
      return lines.join("");
    },
  });
}

function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

describe("after a workflow's command", () => {
  test.each([
    ["report", "May"],
    [" Report  --month June", "June"],
    ["report —month=July", "July"],
  ])("%j is answered privately, with its file in a direct message", async (words, month) => {
    const t = await shop();
    expect(await t.type(t.ben, words)).toContain(`${month} for U0BEN`);
    expect(t.received(t.ben)).toEqual([["r.csv", "é,1\n"]]);
    expect([t.cards(), await t.runtime.listRuns()]).toEqual([[], []]);
    expect(await t.audit()).toContain("subcommand.called");
    expect(await t.audit()).not.toContain(month);
  });

  test.each(["report is wrong", "reports", "report — it is late", "the report --month May"])(
    "%j starts a run",
    async (words) => {
      const t = await shop();
      await t.type(t.ben, words);
      expect([(await t.run()).requests[0].subject, t.received(t.ben)]).toEqual([words, []]);
    },
  );

  test("one word after the name is its required field, and more are a run's text", async () => {
    const input = z.object({ id: z.string(), unit: z.string().default("kg") });
    const show = subcommand({
      description: "Show",
      input,
      run: async (call) => ({ text: Object.values(call.input).join("/") }),
    });
    const t = await shop({ subcommands: { "stock show": show } });
    expect(await t.type(t.ben, "Stock show Tea-1")).toContain("Tea-1/kg");
    expect(await t.type(t.ben, "stock show Tea-2 --unit g")).toContain("Tea-2/g");
    expect(await t.type(t.ben, "stock show --id Tea-3")).toContain("Tea-3/kg");
    expect(await t.type(t.ben, "stock show")).toContain("Write: `/shop stock show ID [--unit …]`");
    expect(await t.runtime.listRuns()).toEqual([]);
    await t.type(t.ben, "stock show is broken");
    expect(await t.runtime.listRuns()).toHaveLength(1);
  });

  test("a wrong option, a subcommand that needs a file, and help each say what to do", async () => {
    const t = await shop();
    expect(await t.type(t.ben, "report --mnth May")).toContain("no option --mnth. Write: `/shop report [--month …]`");
    expect(await t.type(t.ben, "stock import")).toContain("Send me the file in a direct message");
    expect(await t.type(t.ben, "Stock")).toMatch(/stock import.*Read a list/);
    expect(await t.countersign(t.ana, "help")).toMatch(/\/shop report.*Get the report\n.*stock import.*Read a list/);
    expect(await t.runtime.listRuns()).toEqual([]);
  });

  test("approvers of any stage or tier may, as long as they are approvers, and admins may not", async () => {
    const t = await shop({
      review: { stages: [{}, { approvers: ["S0LEGAL"] }] },
      tiers: [{ above: "5 USD", approvers: ["U0DEV"] }],
    });
    for (const person of [t.ben, t.dev]) expect(await t.type(person, "report")).toContain("May for");
    t.slack.workspace.setGroupMembers("S0LEGAL", ["U0CHLOE"]);
    await t.after(30_000);
    for (const person of [t.ben, t.ana]) expect(await t.type(person, "report")).toContain("Only approvers of shop");
    expect([t.received(t.ben).length, t.received(t.ana).length]).toEqual([1, 0]);
    expect(await t.audit()).toContain("subcommand.refused");
  });

  test("nobody may if no approver is named", async () => {
    const t = await shop({ review: {} });
    expect(await t.type(t.ben, "report")).toContain("workflows.shop.review.approvers");
  });

  test("a failed upload is tried again without the subcommand, and a refused one is told", async () => {
    const t = await shop();
    t.slack.fault("upload_url", { status: 503, times: 1 });
    await t.type(t.ben, "report");
    expect(t.received(t.ben)).toEqual([]);
    await t.after(5000);
    expect([t.received(t.ben).length, (await t.audit()).match(/subcommand.called/g).length]).toEqual([1, 1]);
    t.slack.fault("files.getUploadURLExternal", { error: "file_uploads_disabled" });
    expect(await t.type(t.ben, "report")).toMatch(/could not be sent.*file_uploads_disabled/);
  });

  test.each(["ratelimited", "rate_limited", "org_login_required", "team_added_to_org"])(
    "a file is not given up when Slack says %s with the status 200",
    async (error) => {
      const t = await shop();
      t.slack.fault("files.getUploadURLExternal", { error, times: 1 });
      await t.type(t.ben, "report");
      await t.after(15_000);
      expect(t.received(t.ben)).toHaveLength(1);
    },
  );

  test.each(["before", "after"])("a file is sent once if the line drops %s Slack has shared it", async (drop) => {
    const t = await shop();
    await t.type(t.ben, "report");
    t.slack.fault("files.completeUploadExternal", { drop, times: 1 });
    await t.type(t.ben, "report");
    await t.after(15_000);
    expect(t.received(t.ben)).toHaveLength(2);
  });

  test("what is typed is cleaned", async () => {
    const t = await shop({ extras: { clean: (typed) => typed.replace("secret", "gone") } });
    expect(await t.type(t.ben, "report --month secret")).toContain("gone for");
    expect(await t.send(t.ben, "--unit secret")).toContain("in gone");
  });
});

describe("a file in a direct message", () => {
  test("is read once, with the message's options, and other words are passed over", async () => {
    const t = await shop();
    const { event } = await t.done(t.share(t.ben, "here is today's --unit g"));
    await t.done(t.slack.redeliver(event));
    expect(t.said(t.ben)).toEqual(["list.csv: tea,ríce in g"]);
    expect(t.callsOf("download_url")).toHaveLength(1);
  });

  test("is not even fetched for someone who may not use it", async () => {
    const t = await shop();
    expect(await t.send(t.ana)).toContain('Only approvers of shop may use "stock import"');
    expect([...t.callsOf("files.info"), ...t.callsOf("download_url")]).toEqual([]);
  });

  test("must name its subcommand if there are several, and come alone", async () => {
    const t = await shop({
      subcommands: { "stock import": echo, prices: importing(async () => ({ text: "Priced" })) },
    });
    expect(await t.send(t.ben)).toContain('"shop stock import" or "shop prices"');
    expect(await t.send(t.ben, "Prices")).toBe("Priced");
    expect(await t.send(t.ben, "shop stock import --unit t")).toContain("in t");
    expect(await t.send(t.ben, "prices", LIST, LIST)).toContain("one file at a time");
  });

  test.each([new CountersignError("bad-row", "Row 3: <!channel>"), new Error("Row 3: <!channel>")])(
    "that fails is told with the cause, as text",
    async (error) => {
      const t = await shop({ subcommands: { load: importing(() => Promise.reject(error)) } });
      await t.send(t.ben);
      expect(t.directMessages(t.ben).map((message) => [textOf(message), message.pings])).toEqual([
        [expect.stringContaining("Row 3: <!channel>"), []],
      ]);
    },
  );

  test("is refused if it is too large, or if Slack shows its sign-in page", async () => {
    const t = await shop();
    expect(await t.send(t.ben, "", { ...LIST, claims: { size: 500_000_001 } })).toContain("up to 500 MB");
    t.slack.fault("download_url", { error: "not_authed" });
    expect(await t.send(t.ben)).toContain("asked for a sign-in");
  });

  test("is fetched again after a hiccup, but not for ever", async () => {
    const t = await shop();
    t.slack.fault("download_url", { status: 503, times: 1 });
    await t.send(t.ben);
    await t.after(5000);
    expect(t.said(t.ben)).toEqual(["list.csv: tea,ríce in kg"]);
    t.slack.fault("download_url", { status: 503 });
    await t.send(t.ben);
    for (const _ of [1, 2]) await t.after(10_000);
    expect(t.said(t.ben)[1]).toContain("answered 503");
  });

  test("never takes the token to another host, named directly or by a redirect", async () => {
    const visits = [];
    const elsewhere = await listening(({ url }, response) => response.end(String(visits.push(url))));
    const t = await shop();
    const claims = { url_private_download: `${elsewhere}/list.csv` };
    expect(await t.send(t.ben, "", { ...LIST, claims })).toContain("not kept in Slack");

    const moves = { "/near": "/file", "/far": elsewhere };
    const apiUrl = await listening(({ url, headers }, response) =>
      moves[url] ? response.writeHead(302, { location: moves[url] }).end() : response.end(headers.authorization),
    );
    const files = new SlackFiles(t.app.desk.api, { botToken: "xoxb-1", apiUrl });
    const fetched = (path) => text(files.download({ url: apiUrl + path }, new AbortController().signal));
    expect(await fetched("/near")).toBe("Bearer xoxb-1");
    await expect(fetched("/far")).rejects.toThrow("sign-in");
    expect(visits).toEqual([]);
  });

  test("that takes long shows its progress, holds up nothing, leaves no file, and runs again after a stop", async () => {
    const [started, folder] = [gate(), tempDir()];
    let runs = 0;
    const slow = importing(async ({ file, progress }) => {
      if (++runs > 1) return { text: await text(file.open()) };
      for (let row = 1; row <= 1000; row++) progress(`${row} rows`);
      started.open();
      return gate().opened;
    });
    const t = await shop({ subcommands: { report, load: slow } });
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    await t.share(t.ben);
    await started.opened;
    expect(readdirSync(folder)).toEqual([]);
    t.clock.advance(5000);
    await t.slack.until(() => t.said(t.ben)[0].includes("1000 rows"));
    expect(t.callsOf("chat.update")).toHaveLength(1);

    await t.ben.command(GENERAL, "/shop report");
    await t.ben.command(GENERAL, "/shop more tea");
    await t.slack.until(() => t.received(t.ben).length > 0 && t.card());
    // The clock stands still, so a stop that waited for the subcommand would never end.
    await t.app.close(60_000);
    await t.restart();
    await t.quiet();
    expect([runs, t.said(t.ben)]).toEqual([2, ["tea,ríce"]]);
  });
});

test.each([
  [{}, []],
  [{ report }, ["files:write"]],
  [{ echo }, ["files:read", "files:write"]],
])("the manifest asks for file scopes only as subcommands need them", (subcommands, scopes) => {
  const { bot } = manifestFor(commandsFor([flow(subcommands)], {})).oauth_config.scopes;
  expect(bot.filter((scope) => scope.startsWith("files:"))).toEqual(scopes);
});

test("without the file scopes, people are told to reinstall the app", async () => {
  const t = await shop();
  t.slack.setManifest(manifestFor(commandsFor([flow({})], {})));
  expect(await t.send(t.ben)).toContain("lacks a scope for files.info");
  expect(await t.type(t.ben, "report")).toContain("lacks a scope for files.getUploadURLExternal");
});

test("names are resolved only where people and channels are meant", async () => {
  const t = await shop({ review: { stages: [{ name: "#1", approvers: ["@legal"] }] } });
  expect(t.app.desk.settings.workflows.shop.review.stages).toEqual([{ name: "#1", approvers: ["S0LEGAL"] }]);
});
