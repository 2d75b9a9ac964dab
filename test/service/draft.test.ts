import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { textOf } from "../../src/sandbox/slack/index.js";
import { folderWith, writeFiles } from "../cli/support.js";
import { factsOf, receiver, SECRET, testDraft } from "../draft/support.js";
import { gate } from "../support/runtime.js";
import { COUNTERSIGN, execute } from "./support/process.js";
import { GENERAL, NEWS, workspace } from "./support/workspace.js";

const everything = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
const demo = { command: process.execPath, args: [everything, "stdio"] };
const configured = (draft) => ({ "countersign.yml": JSON.stringify({ workflows: { draft } }) });

function withVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("kill -9 between destinations: each is reached once, and the webhook is repeated under its id", async () => {
  const unanswered = gate();
  const { webhook, deliveries } = await receiver(unanswered.pass);
  const w = await workspace();
  writeFiles(w.cwd, configured({ publish: { channel: "#news" }, folder: "out", webhook, attach: ["md", "docx"] }));
  w.slack.setManifest(parse((await w.cli("manifest")).stdout));
  await w.start({ HOOK_SECRET: SECRET });
  const sharing = w.slack.fault("files.completeUploadExternal", { hold: "after", times: 1 });
  await w.ben.click(await w.draft(), "Approve");
  await Promise.all([unanswered.reached, w.slack.until(() => sharing.hits)]);
  await w.kill();
  sharing.release();
  await w.start({ HOOK_SECRET: SECRET });

  const text = "Draft number 1 of the text.";
  expect(await w.published()).toEqual([text]);
  const files = w.slack.thread(NEWS, w.slack.messages(NEWS).at(-1).ts).flatMap(({ files = [] }) => files);
  expect(files.map(({ name }) => name)).toEqual(["our-launch.md", "our-launch.docx"]);
  expect(readdirSync(join(w.cwd, "out")).map((name) => readFileSync(join(w.cwd, "out", name), "utf8"))).toEqual([text]);
  const sent = deliveries.map(({ body, headers }) => [
    headers["webhook-id"],
    new Webhook(SECRET).verify(body, headers).data.text,
  ]);
  expect(sent).toEqual(Array(2).fill([sent[0][0], text]));
  const summaries = () =>
    w.slack.thread(GENERAL, w.cards()[0].ts).filter((each) => textOf(each).includes("not reviewed"));
  await w.slack.until(() => summaries().length);
  expect([summaries().length, w.writings().length]).toEqual([1, 1]);
});

test("`countersign run` goes through the whole pipeline with no key, and touches nothing", async () => {
  const { webhook, deliveries } = await receiver();
  const cwd = folderWith(
    configured({ folder: "out", webhook, attach: ["pdf"], mcp: { demo: { ...demo, safe: ["echo"] } } }),
  );
  const command = [...COUNTERSIGN, "run", "draft", "a rough plan --notes it costs five euros --preview"];
  const { code, stdout, stderr } = await execute(command, { cwd, input: "approve\napprove\n" });
  expect([code, JSON.parse(stdout).text]).toEqual([
    0,
    expect.stringMatching(/five euros.*Echo: .*What you need to do/s),
  ]);
  expect(stderr).toMatch(
    /▸ write.*▸ assess.*▸ edit.*▸ format.*70\/100.*Sources: the requester's notes; demo_echo.*▸ submit.*▸ publish/s,
  );
  expect(stderr).toMatch(/\.pdf would be attached.*nothing was saved.*no webhook was sent.*AI summary, not reviewed/s);
  expect([readdirSync(cwd), deliveries]).toEqual([["countersign.yml"], []]);
});

describe("grounding", () => {
  const calling =
    (...calls) =>
    ({ messages }) =>
      messages.at(-1).role === "tool"
        ? "The text, from demo_get-env."
        : { toolCalls: calls.map(([name, given]) => ({ name, arguments: given })) };

  test("a safe tool runs, another waits for approval, and the card lists what really answered", async () => {
    const writer = calling(
      ["demo_echo", { message: "price list" }],
      ["demo_echo", { wrong: 1 }],
      ["demo_get-sum", { a: 1, b: 2 }],
      ["demo_get-sum", { a: 3, b: 4 }],
    );
    const t = await testDraft({ settings: { mcp: { demo: { ...demo, safe: ["echo"] } } }, replies: { writer } });
    const { requests } = await t.start({ topic: "prices" });
    const about = (a) => requests.find(({ subject }) => subject.arguments.a === a).id;
    expect(requests).toHaveLength(2);
    await t.restart();
    await t.respond(about(1), { decision: "reject" });
    const run = await t.respond(about(3), { decision: "approve" });
    expect(factsOf(run).Sources).toBe("demo_echo (price list); demo_get-sum (3, 4)");
    expect(t.lastPrompt("reviewer")).toContain("Echo: price list");
  });

  test("a server over stdio gets the variables that are named for it", async () => {
    withVariable("WIKI_TOKEN", "t0ken");
    const mcp = { demo: { ...demo, env: { TOKEN: { env: "WIKI_TOKEN" } }, safe: ["get-env"] } };
    const t = await testDraft({ settings: { mcp }, replies: { writer: calling(["demo_get-env", {}]) } });
    await t.start({ topic: "prices" });
    expect(t.lastPrompt("writer")).toContain('"TOKEN": "t0ken"');
  });

  test("a server at a URL gets its header, and the stall that it causes quotes no secret", async () => {
    withVariable("WIKI_AUTH", "Bearer t0ken");
    const { origin, deliveries } = await receiver((response) => response.writeHead(403).end("Bearer t0ken"));
    const t = await testDraft({
      settings: { mcp: { wiki: { url: origin, headers: { Authorization: { env: "WIKI_AUTH" } } } } },
    });
    const run = await t.start({ topic: "prices" });
    expect([run.status, deliveries[0].headers.authorization]).toEqual(["stalled", "Bearer t0ken"]);
    expect(JSON.stringify(run)).not.toContain("t0ken");
  });

  test("a rehearsal is offered only the safe tools", async () => {
    let offered = [];
    const writer = ({ tools }) => {
      offered = tools.map(({ name }) => name);
      return "Text.";
    };
    const t = await testDraft({
      rehearsal: true,
      settings: { mcp: { demo: { ...demo, safe: ["echo"] } } },
      replies: { writer },
    });
    await t.start({ topic: "prices" });
    expect(offered).toEqual(["demo_echo"]);
  });

  test("a private preview is offered only the safe tools, until it is sent for review", async () => {
    const offered = [];
    const writer = ({ tools }) => `Text ${offered.push(tools.map(({ name }) => name).sort())}.`;
    const mcp = { demo: { ...demo, only: ["echo", "get-sum"], safe: ["echo"] } };
    const t = await testDraft({ settings: { mcp }, replies: { writer } });
    let run = await t.start({ topic: "prices", preview: true });
    run = await t.answer(run, "revise", { feedback: "shorter", by: run.requester });
    run = await t.answer(run, "approve", { by: run.requester });
    await t.answer(run, "revise", { feedback: "longer" });
    expect(offered).toEqual([["demo_echo"], ["demo_echo"], ["demo_echo", "demo_get-sum"]]);
  });

  test("a rehearsal does not contact a server that has no safe tool", async () => {
    const { origin, deliveries } = await receiver();
    const t = await testDraft({ rehearsal: true, settings: { mcp: { wiki: { url: origin } } } });
    expect([(await t.start({ topic: "prices" })).status, deliveries]).toEqual(["waiting", []]);
  });
});
