import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { buttonsOf, configure, installAnnounce, seen, textOf, withServer } from "../server.js";
import { client, job, newToken, watching } from "./harness.js";
import { article, EMAIL, LAST_WORDS, ticket } from "./texts.js";

const [GENERAL, NEWS] = ["C0GENERAL", "C0NEWS"];

function card(slack, version) {
  const isOpen = (post) => buttonsOf(post).some(({ label }) => label === "Approve");
  const find = () =>
    slack.messages(GENERAL).find((post) => isOpen(post) && textOf(post).includes(`Version ${version}`));
  return seen(slack, `version ${version}`, find);
}

const threadOf = (slack, { channel, ts }) => slack.thread(channel, ts);

/** The card, the Edit form with a change in every input, the diff, and the publication with its copies. */
const longDraft = (mode) => (trial) => {
  const { cwd, size } = trial;
  const draft = { review: { channel: GENERAL }, publish: { channel: NEWS }, attach: ["docx", "pdf"] };
  configure(cwd, { workflows: { draft } });
  return withServer({ cwd, mode, paced: false }, async (server) => {
    const [{ slack }, ben, { json }] = [server, server.slack.as("U0BEN"), client(server, await newToken(trial))];
    return watching(server, trial, async () => {
      await json("/api/v1/runs", { workflow: "draft", input: { topic: "A long one", text: article(size) } });
      await ben.click(await card(slack, 1), "Edit");
      const inputs = (await seen(slack, "the form", () => ben.modal())).blocks.filter(({ type }) => type === "input");
      const edited = ({ label, element }) => [label.text, element.initial_value.replaceAll("bold", "brave")];
      await ben.submit(Object.fromEntries(inputs.map(edited)));
      const second = await card(slack, 2);
      assert.match(textOf(threadOf(slack, second).at(-1)), /Changes since version 1.*brave/s);
      await ben.click(second, "Approve");
      const published = () => slack.messages(NEWS).flatMap((post) => threadOf(slack, post));
      await seen(slack, "the copies", () => published().filter(({ files }) => files).length === 2);
      assert.ok(published().some((post) => textOf(post).includes(LAST_WORDS)));
    });
  });
};

async function revision(trial) {
  const { cwd, size } = trial;
  installAnnounce(cwd);
  const stateFile = `${cwd}/slack.db`;
  await withServer({ cwd, stateFile, paced: false }, async ({ slack }) => {
    await slack.as("U0ANA").command(GENERAL, "/countersign run announce 1");
    await card(slack, 1);
  });
  // Made while no server runs, these are shown as one.
  await job("reviseOnly", { cwd, size: size - 2 });
  return withServer({ cwd, stateFile, paced: false }, async (server) => {
    async function revise(version) {
      const { channel, ts } = await card(server.slack, version);
      await server.slack.as("U0BEN").reply(channel, ts, "Shorter");
      await card(server.slack, version + 1);
    }
    await revise(size - 1);
    return watching(server, trial, () => revise(size));
  });
}

/** The reply is redacted before it is stored, and so before its ack. */
const redaction = (mode) => (trial) => {
  const { cwd, size } = trial;
  configure(cwd, { workflows: { refund: { review: { channel: GENERAL, approvers: ["U0BEN"] } } } });
  return withServer({ cwd, mode }, async (server) => {
    const { slack } = server;
    const figures = await watching(server, trial, async () => {
      assert.ok((await slack.as("U0ANA").command(GENERAL, `/refund ${ticket(size)}`)).acked);
      await seen(slack, "the card", () => slack.messages(GENERAL).some((post) => buttonsOf(post).length > 0));
      await delay(200);
    });
    const shown = JSON.stringify(slack.calls);
    assert.ok(shown.includes("[email]") && !shown.includes(EMAIL));
    return figures;
  });
};

export const SLACK = {
  "draft-socket": { sizes: [20_000, 200_000], unit: "characters", run: longDraft("socket") },
  "draft-http": { sizes: [20_000, 200_000], unit: "characters", run: longDraft("http") },
  "revision-slack": { sizes: [3, 200], unit: "revisions in", run: revision },
  "redact-socket": { sizes: [2000, 20_000], unit: "characters", run: redaction("socket") },
  "redact-http": { sizes: [2000, 20_000], unit: "characters", run: redaction("http") },
};
