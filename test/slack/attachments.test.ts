import { workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { commandsFor } from "../../src/slack/commands.js";
import { manifestFor } from "../../src/slack/manifest.js";
import { step } from "../support/runtime.js";
import { NEWS, testSlack } from "../support/slack.js";

const FILES = [
  { name: "a.md", content: "# Größe" },
  { name: "a.pdf", content: Uint8Array.of(0, 255, 128) },
];
const EXPECTED = FILES.map(({ name, content }) => [name, Buffer.from(content)]);

const flow = (files = FILES) =>
  workflow({
    name: "draft",
    start: step("post", (body, ctx) => ctx.publish({ channel: NEWS, body, files })),
    settings: z.object({ attach: z.boolean().default(true) }),
    publishesFiles: ({ attach }) => attach,
  }).build();

const attached = (t) =>
  t.slack
    .thread(NEWS, t.card(NEWS).ts)
    .flatMap(({ files = [] }) => files)
    .map(({ id, name }) => [name, t.slack.files.bytesOf(id)]);

/** Time passes only while the app is at rest, or a step could time out in the middle of a call. */
async function completion(t) {
  await t.quiet();
  while ((await t.run()).status !== "completed") await t.after(1000);
}

test.each([
  ["files.getUploadURLExternal", { status: 500, times: 1 }],
  ["files.completeUploadExternal", { status: 500, times: 1 }],
  ["files.completeUploadExternal", { error: "not_in_channel", times: 1 }],
])("files reach the publication's thread once, though %s fails with %j", async (method, fault) => {
  const t = await testSlack({ workflows: [flow()] });
  const failure = t.slack.fault(method, fault);
  await t.ana.command("C0GENERAL", "/draft The text");
  await t.slack.until(() => failure.hits);
  await completion(t);
  expect([t.published(), attached(t)]).toEqual([["The text"], EXPECTED]);
});

test("a file that Slack shared without answering is not uploaded again after a crash", async () => {
  const t = await testSlack({ workflows: [flow()] });
  const held = t.slack.fault("files.completeUploadExternal", { hold: "after", times: 1 });
  await t.ana.command("C0GENERAL", "/draft The text");
  await t.slack.until(() => held.hits);
  await t.restart();
  await completion(t);
  expect([t.published(), attached(t)]).toEqual([["The text"], EXPECTED]);
});

test("two files of one name are refused before anything is posted", async () => {
  const t = await testSlack({ workflows: [flow([FILES[0], FILES[0]])] });
  await t.draft();
  expect([(await t.run()).stall.message, t.published()]).toEqual([expect.stringContaining("name of its own"), []]);
});

test.each([true, false])("with attach: %s, the manifest asks to upload or does not", (attach) => {
  const { bot } = manifestFor(commandsFor([flow()], { draft: { attach } })).oauth_config.scopes;
  expect(bot.includes("files:write")).toBe(attach);
});
