import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { GENERAL, MODES, workspace } from "./support/workspace.js";

test.each(MODES)(
  "in %s mode a draft is revised twice and published once, and the log keeps no secrets",
  async (mode) => {
    const w = await workspace(mode);
    await w.start({ LOG_LEVEL: "debug" });
    w.slack.fault("chat.update", { status: 500, times: 1 });

    const card = await w.draft("the quokka merger");
    await w.ben.reply(GENERAL, card.ts, "mention the wombats");
    await w.ben.click(await w.card(2), "Revise");
    await w.slack.until(() => w.ben.modal());
    await w.ben.submit({ feedback: "and the numbats" });
    await w.ben.click(await w.card(3), "Approve");

    expect(await w.published()).toEqual(["Draft number 3 of the text."]);
    expect(JSON.stringify(w.writings().at(-1))).toMatch(/quokka.*wombats.*numbats/);
    expect(w.cards().map(textOf)).toEqual([expect.not.stringContaining("not AI")]);

    expect(await w.server.stop()).toBe(0);
    const { botToken, appToken, signingSecret } = w.slack;
    const secrets = ["quokka", "wombats", "numbats", "Draft number", botToken, appToken, signingSecret, w.model.apiKey];
    expect(secrets.filter((secret) => (w.server.stdout + w.server.stderr).includes(secret))).toEqual([]);
    expect(w.server.logs().map(({ msg }) => msg)).toContain("Run completed");
  },
);

test("a request counts only with a fresh signature of its own body", async () => {
  const w = await workspace("http");
  await w.start();
  const command = (text) =>
    new URLSearchParams({
      command: "/draft",
      text,
      team_id: w.slack.teamId,
      user_id: "U0ANA",
      channel_id: GENERAL,
      trigger_id: text,
      response_url: w.slack.apiUrl,
    }).toString();
  const send = (body, { secret = w.slack.signingSecret, age = 0, signed = body } = {}) => {
    const time = Math.floor(Date.now() / 1000) - age;
    const headers = {
      "content-type": "application/x-www-form-urlencoded",
      "x-slack-request-timestamp": `${time}`,
      "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${time}:${signed}`).digest("hex")}`,
    };
    return w.status("/slack/events", { method: "POST", headers, body });
  };

  expect(await send(command("forged"), { secret: "another" })).toBe(401);
  expect(await send(command("old"), { age: 600 })).toBe(401);
  expect(await send(command("altered"), { signed: command("original") })).toBe(401);
  expect(await w.status("/slack/events", { method: "POST", body: command("unsigned") })).toBe(401);
  expect([await w.status("/slack/events"), await w.status("/elsewhere")]).toEqual([404, 404]);
  expect(await send(command("genuine"))).toBe(200);
  await w.card(1);
  expect(JSON.parse((await w.cli("runs list --json")).stdout)).toMatchObject([{ title: "genuine" }]);
});
