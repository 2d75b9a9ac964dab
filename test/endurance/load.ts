import { setTimeout as delay } from "node:timers/promises";
import { buttonsOf, textOf } from "../../src/sandbox/slack/index.js";
import { between, oneOf } from "./world.js";

const OPEN_PER_TEAM = 2;

/** The id of the request that a card's Approve button would answer. */
export const requestOn = (card) => buttonsOf(card).find(({ label }) => label === "Approve")?.value;
export const runOn = (card) => /(?:draft|refund) `(\w+)`/.exec(textOf(card))?.[1];
export const jobIn = (text) => Number(/(?:job|ORD-)(\d+)/.exec(text)?.[1]);

/** People who start drafts and refunds and answer their cards. They know only what Slack shows them. */
export function startLoad({ teams, slack, stripe }, { pauseMs, isAway = () => slack.openSockets() === 0 }) {
  const commands = [];
  const answers = [];
  let stopped = false;
  let lastCommandAt = Date.now();

  async function command({ channel, requesters }, unseen) {
    const sent = { job: commands.length + 1, by: oneOf(requesters), workflow: oneOf(["draft", "refund"]) };
    const { job, by, workflow } = sent;
    commands.push(sent);
    lastCommandAt = Date.now();
    // A small part of the charge, so that Stripe would not refuse a second refund.
    if (workflow === "refund") stripe.charge(`ch_${job}`, 100_000, { order: `ORD-${job}` });
    const text = workflow === "refund" ? `/refund order ORD-${job} is broken, refund $10` : `/draft job${job}`;
    const ack = await slack.as(by).command(channel, text);
    sent.acked = ack.acked;
    sent.isRefused = ack.acked && !textOf(ack.body).startsWith("Working on");
    if (sent.acked && !sent.isRefused) unseen.add(job);
  }

  /** Resolves with whether the answer was acknowledged. */
  async function answer({ requesters, approvers }, card) {
    const [first, second] = approvers;
    const feedback = `Make it a refund of $${Math.floor(between(11, 99))}`;
    async function send(by, decision, act, request) {
      const sent = { run: runOn(card), by, decision, request };
      answers.push(sent);
      sent.acked = (await act(slack.as(by))).acked;
      return sent.acked;
    }
    const click = (by) => send(by, "approve", (person) => person.click(card, "Approve"), requestOn(card));
    const reply = (decision, text) => send(first, decision, (person) => person.reply(card.channel, card.ts, text));
    async function reviseInModal() {
      const person = slack.as(second);
      if (person.modal()) await person.closeModal();
      await person.click(card, "Revise");
      await delay(100);
      return person.modal() && send(second, "revise", () => person.submit({ feedback }));
    }
    return oneOf([
      () => click(first),
      () => click(second),
      async () => (await Promise.all(approvers.map(click))).includes(true),
      async () => (await Promise.all([reply("revise", feedback), click(second)])).includes(true),
      () => click(oneOf(requesters)).then(() => false),
      () => reply("approve", "approve"),
      () => reply("revise", feedback),
      () => reply("reject", "reject: not now"),
      reviseInModal,
    ])();
  }

  async function work(team) {
    const unseen = new Set();
    const answeredAt = new Map();
    while (!stopped) {
      await delay(between(0, 2 * pauseMs));
      // Now and then someone does not notice that the app is away.
      if (isAway() && Math.random() > 0.03) continue;
      const shown = slack.messages(team.channel).slice(-40);
      for (const message of shown) unseen.delete(jobIn(textOf(message)));
      const open = shown.filter(requestOn);
      // An answer can be refused, so a card that stays open is answered again.
      const longAgo = Date.now() - Math.max(3000, 5 * pauseMs);
      const card = open.find((each) => (answeredAt.get(requestOn(each)) ?? 0) < longAgo);
      if (card) {
        if (await answer(team, card)) answeredAt.set(requestOn(card), Date.now());
      } else if (open.length + unseen.size < OPEN_PER_TEAM) await command(team, unseen);
    }
  }

  const working = Promise.all(teams.map(work));
  return {
    commands,
    answers,
    idleMs: () => Date.now() - lastCommandAt,
    stop() {
      stopped = true;
      return working;
    },
  };
}
