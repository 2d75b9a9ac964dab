import { setTimeout as delay } from "node:timers/promises";
import { textOf } from "../../src/sandbox/slack/index.js";
import { jobIn, requestOn, runOn } from "./load.js";

const PUBLICATION = /^Take \d+ of job\d+\.$/;
const LONGEST_IDLE_MS = 90_000;

/** Waits for the app to catch up, and holds what it did against what people sent. Nothing here reads the database. */
export async function verdictOn(world, load, { patienceMs = 180_000 } = {}) {
  const giveUpAt = Date.now() + patienceMs;
  const idle = load.idleMs() > LONGEST_IDLE_MS ? ["The load had dried up, so this proves little."] : [];
  for (;;) {
    await delay(2000);
    if ((await retryParked(world)) > 0 && Date.now() < giveUpAt) continue;
    const facts = await gather(world, load);
    const violations = [checkCommands, checkAnswers, checkEffects, checkCards].flatMap((check) => [...check(facts)]);
    if (violations.length > 0 && Date.now() < giveUpAt) continue;
    await world.cli("audit verify").catch(({ stdout, stderr }) => violations.push(`audit verify: ${stdout}${stderr}`));
    return {
      violations: [...violations, ...idle, ...world.complaints],
      totals: { ...totalsOf(facts), "runs parked and retried": world.parked.size },
    };
  }
}

/** A step that several kills in a row have hit looks like their cause. An admin would retry it. Returns how many. */
export async function retryParked({ cli, parked }) {
  const stalled = JSON.parse(await cli("runs list --status stalled --json --limit 1000000"));
  const suspects = stalled.filter(({ stall }) => stall.cause === "crashes");
  for (const { id } of suspects) {
    await cli(`runs retry ${id}`);
    parked.add(id);
  }
  return suspects.length;
}

async function gather({ cli, slack, stripe, teams }, { commands, answers }) {
  const outputs = ["runs list --json --limit 1000000", "runs list --stalled --json --limit 1000000", "audit export"];
  const [runs, stalled, audit] = await Promise.all(outputs.map(cli));
  const messages = teams.flatMap(({ channel }) => slack.messages(channel));
  const drawn = slack.calls.map(({ args }) => args).filter(requestOn);
  return {
    commands,
    answers,
    runs: JSON.parse(runs).map((run) => ({ ...run, job: jobIn(run.title) })),
    stalled: new Map(JSON.parse(stalled).map(({ run, cause }) => [run.id, cause])),
    responses: audit
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ kind }) => kind.startsWith("response.")),
    approvers: teams.flatMap(({ approvers }) => approvers),
    cards: messages.filter(runOn),
    publications: messages.map(textOf).filter((text) => PUBLICATION.test(text)),
    refunds: stripe.refunds,
    /** For each request, what its card said while it had its buttons. */
    shown: new Map(drawn.map((card) => [requestOn(card), textOf(card)])),
    notesTo: (person) => slack.as(person).notes().map(textOf),
  };
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return (key) => groups.get(key) ?? [];
}

function* checkCommands({ commands, runs, stalled }) {
  const runsOf = grouped(runs, ({ job }) => job);
  for (const { job, acked, isRefused } of commands) {
    const { length } = runsOf(job);
    if (acked ? length !== (isRefused ? 0 : 1) : length > 1) yield `Command ${job} started ${length} runs.`;
  }
  for (const { id, status } of runs) {
    if (status === "running") yield `${id} is still running.`;
    if (status === "stalled" && !stalled.has(id)) yield `${id} is stalled, but is not listed.`;
  }
}

/** An answer without an ack may or may not have been stored. One with an ack has been, and none counts twice. */
function* checkAnswers({ answers, responses, notesTo }) {
  const sentAs = ({ run, by, decision }) => `${decision} of ${run} by ${by}`;
  const recordedAs = ({ run, actor, facts }) => sentAs({ run, by: actor, decision: facts.decision });
  const [sent, recorded] = [grouped(answers, sentAs), grouped(responses, recordedAs)];
  for (const key of new Set([...answers.map(sentAs), ...responses.map(recordedAs)])) {
    const [least, most] = [sent(key).filter(({ acked }) => acked).length, sent(key).length];
    const { length } = recorded(key);
    if (length < least || length > most) yield `${key}: ${most} sent, ${least} acknowledged, ${length} recorded.`;
  }
  const refusals = responses.filter(({ kind }) => kind === "response.refused");
  const refusalsOf = grouped(refusals, ({ actor }) => actor);
  for (const person of new Set(refusals.map(({ actor }) => actor))) {
    const told = notesTo(person).filter((text) => /did not count|nothing changed|already|someone else/.test(text));
    if (told.length < refusalsOf(person).length) yield `${person} was not told the reason for each refusal.`;
  }
}

function* checkEffects({ runs, answers, responses, approvers, publications, refunds, shown, stalled }) {
  const effectsOf = grouped(
    [
      ...publications.map((text) => ({ job: jobIn(text), says: text })),
      ...refunds.map(({ charge, amount }) => ({
        job: Number(charge.slice("ch_".length)),
        says: `Refund ${(amount / 100).toFixed(2)} USD on`,
      })),
    ],
    ({ job }) => job,
  );
  const accepted = responses.filter(({ kind }) => kind === "response.accepted");
  const held = responses.filter(({ kind }) => kind === "response.held");
  const [acceptedOf, heldOf, answersOf] = [accepted, held, answers].map((all) => grouped(all, ({ run }) => run));
  let accountedFor = 0;
  for (const { id, job, status } of runs) {
    const effects = effectsOf(job);
    accountedFor += effects.length;
    const approvals = acceptedOf(id).filter(({ facts }) => facts.decision === "approve");
    // A rejection that comes during a revision is held, and applied to the next version.
    const isRejected = [...acceptedOf(id), ...heldOf(id)].some(({ facts }) => facts.decision === "reject");
    const due = approvals.length > 0 ? "completed" : isRejected ? "rejected" : "waiting";
    if (status !== due && !stalled.has(id)) yield `${id} is ${status}, and should be ${due}.`;
    if (approvals.length > 1 || effects.length > approvals.length || (status === "completed" && effects.length === 0))
      yield `${id} is ${status} with ${approvals.length} approvals and ${effects.length} effects.`;
    for (const { actor, facts } of approvals) {
      const request = `${id}.${facts.request}`;
      const isTheirs = (sent) =>
        sent.by === actor && sent.decision === "approve" && (sent.request ?? request) === request;
      if (!approvers.includes(actor) || !answersOf(id).some(isTheirs)) yield `No approver approved ${request}.`;
      for (const { says } of effects)
        if (!shown.get(request)?.includes(says)) yield `"${says}" is not what the card of ${request} said.`;
    }
  }
  if (accountedFor !== publications.length + refunds.length) yield "Something was published or paid by no run.";
}

function* checkCards({ runs, cards, responses }) {
  const cardsOf = grouped(cards, runOn);
  const decided = new Set(
    responses.filter(({ kind }) => kind === "response.accepted").map(({ run, facts }) => `${run}.${facts.request}`),
  );
  for (const { id, status } of runs) {
    const [card, ...more] = cardsOf(id);
    if (!card || more.length > 0) yield `${id} has ${cardsOf(id).length} cards.`;
    else if (Boolean(requestOn(card)) !== (status === "waiting") || decided.has(requestOn(card)))
      yield `The card of ${id}, which is ${status}, is out of date.`;
  }
}

function totalsOf({ commands, answers, responses, runs, stalled, publications, refunds }) {
  const causes = [...stalled.values()];
  const withCause = grouped(causes, (cause) => cause);
  const acked = (all) => all.filter((each) => each.acked).length;
  const accepted = responses.filter(({ kind }) => kind === "response.accepted");
  return {
    "commands acknowledged": acked(commands),
    "answers acknowledged": acked(answers),
    "answers refused": responses.filter(({ kind }) => kind === "response.refused").length,
    revisions: accepted.filter(({ facts }) => facts.decision === "revise").length,
    runs: runs.length,
    "runs stalled": stalled.size,
    ...Object.fromEntries(causes.map((cause) => [`stalled as ${cause}`, withCause(cause).length])),
    publications: publications.length,
    refunds: refunds.length,
  };
}
