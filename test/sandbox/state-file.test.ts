import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/temp-dir.js";
import { section, standIn } from "./harness.js";

test("the chat is on disk by the time a call is answered", async () => {
  const folder = tempDir();
  const first = await standIn({ stateFile: join(folder, "live/chat.db") });
  await first.ana.invite("C0RANDOM", first.slack.botUserId);
  const { channel, ts } = await first.post({ channel: "C0RANDOM" });
  await first.ben.reply(channel, ts, "Shorter");
  const deleted = await first.post({ channel });
  first.slack.deleteMessage(deleted);
  await first.client.chat.update({ channel, ts, text: "Card", blocks: [section("Version 2")] });

  // A copy of the files of a stand-in that is still open is what a killed process leaves behind.
  cpSync(join(folder, "live"), join(folder, "left"), { recursive: true });
  const second = await standIn({ stateFile: join(folder, "left/chat.db") });
  expect(second.slack.messages(channel)).toEqual(first.slack.messages(channel));
  expect(second.slack.thread(channel, ts)).toMatchObject([{ text: "Shorter" }]);
  expect((await second.post({ channel })).ts > deleted.ts).toBe(true);
});
