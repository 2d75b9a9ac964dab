import { BOT_USER_ID } from "../../src/sandbox/slack/identity.js";
import { buttonsOf, textOf } from "../../src/sandbox/slack/reading.js";
import { ADMIN, BOOKED_ORDER, GENERAL, GROUPS, MEMBERS, OTHERS } from "./company.js";
import { gistOf, tagOf, versionOn } from "./marks.js";
import { STRIPE_ORDERS } from "./stripe.js";

const BUTTONS = {
  approve: 12,
  answer: 8,
  retry: 8,
  repeat: 8,
  revise: 2,
  edit: 2,
  "hand-over": 1.5,
  reject: 0.7,
  rerun: 0.7,
};

/** What people do in Slack. Each deed goes into `world.deeds` with what its doer saw, and whether it was acknowledged. */
export function peopleOf(world) {
  const { chance, slack, timeline, records, deeds, newMark, log, count } = world;
  /** Every state of a card that has been on someone's screen. */
  const screens = [];
  const filling = new Set();

  const anyone = () => chance.pick(chance.happens(0.7) ? GROUPS.S0FINANCE : [...MEMBERS, ADMIN, ...OTHERS]);
  const amount = () => chance.pick([10, 20, 30, 45, 60, 80]);

  async function record(deed, sending) {
    const done = { ...deed, at: timeline.now, acked: false };
    deeds.push(done);
    log(`${deed.by} sends ${JSON.stringify(deed)}`);
    const { acked, body } = await sending;
    Object.assign(done, { acked: acked && !body?.errors, answer: body && JSON.stringify(body) });
    count("deeds", `${deed.kind} ${deed.route ?? ""}`.trim());
    if (!acked) log(`${deed.by} gets no ack for ${deed.kind}`);
    return done;
  }

  function aCard() {
    const cards = slack.messages().filter((message) => tagOf(message).name.startsWith("card "));
    const live = cards.filter((card) => buttonsOf(card).length > 0);
    screens.push(...live.filter((card) => !screens.includes(card)));
    return chance.pick(live.length > 0 && chance.happens(0.9) ? live : cards);
  }

  function whoSees({ channel }) {
    const { type, members } = slack.workspace.channel(channel);
    return type === "im" ? members.find((id) => id !== BOT_USER_ID) : anyone();
  }

  function start() {
    const workflow = chance.weighted({ draft: 3, refund: 5, brief: 1.5, research: 1 });
    const [by, mark] = [chance.pick([ADMIN, ADMIN, ADMIN, "U0BEN", "U0GUEST"]), newMark("topic")];
    const order = chance.pick([...STRIPE_ORDERS, ...STRIPE_ORDERS, BOOKED_ORDER]);
    const text = workflow === "refund" ? `${mark}: order ${order} arrived broken. Please refund $${amount()}.` : mark;
    return record({ kind: "start", by, mark }, slack.as(by).command(GENERAL, `/${workflow} ${text}`));
  }

  async function click() {
    const current = aCard();
    const card = screens.length > 0 && chance.happens(0.12) ? chance.pick(screens) : current;
    const buttons = card ? buttonsOf(card) : [];
    if (buttons.length === 0) return;
    const action = chance.weighted(
      Object.fromEntries(buttons.map(({ action_id }) => [action_id, BUTTONS[action_id] ?? 1])),
    );
    // Whoever clicks Repeat vouches that nothing is on its way to the service.
    if (action === "repeat" && world.stripe.onTheWay > 0) return;
    const by = action === "repeat" ? ADMIN : whoSees(card);
    const { value: request } = buttons.find(({ action_id }) => action_id === action);
    const press = () => slack.as(by).click(card, action);
    const { run } = tagOf(card);
    if (action === "approve" || action === "answer") {
      const deed = { kind: action, by, route: "button", run, request, saw: gistOf(textOf(card)) };
      if (chance.happens(0.15)) timeline.after(chance.between(0, 200), () => record(deed, press()));
      return record(deed, press());
    }
    await record({ kind: `${action} button`, by, run }, press());
    timeline.after(chance.pick([500, 2000, 4000, 20_000]), () => fillIn(by));
  }

  async function fillIn(by) {
    const person = slack.as(by);
    const modal = person.modal();
    if (!modal || filling.has(modal.id)) return;
    filling.add(modal.id);
    const { kind, request, target } = JSON.parse(modal.private_metadata);
    const run = (request ?? target).split(".")[0];
    const isRefund = records.runs().find(({ id }) => id === run).workflow === "refund";
    const typed = {
      revise: () => feedback(),
      reject: () => newMark("reason"),
      edit: () => (isRefund ? String(amount()) : `Edited into ${newMark("text")}.`),
      rerun: () => "playful",
      "hand-over": () => chance.pick([ADMIN, ADMIN, ...MEMBERS, "U0GUEST"]),
    }[kind]();
    const { block_id } = modal.blocks.find(({ type }) => type === "input");
    const submit = () => record({ kind, by, route: "modal", run, typed }, person.submit({ [block_id]: typed }));
    if (!(await submit()).acked && person.modal()?.id === modal.id) await submit();
    if (person.modal()?.id === modal.id) await person.closeModal();
  }

  const feedback = () =>
    `Please change ${newMark("feedback")}${chance.happens(0.5) ? ` and make it $${amount()}` : ""}`;

  function reply() {
    const card = aCard();
    if (!card) return;
    const { run, name } = tagOf(card);
    const [by, text] = [whoSees(card), textOf(card)];
    const versions = records.requests(run).filter((request) => `card ${request.card}` === name);
    // A question's thread takes answers, not decisions.
    if (versions.length === 0 || records.contentOf(versions[0]).includes('"kind":"question"')) return;
    const kind = chance.weighted({ approve: 8, revise: 3, reject: 0.6, chat: 1 });
    const typed = {
      approve: "approve",
      revise: feedback(),
      reject: "reject: no",
      chat: chance.pick(["looks good", "// hm"]),
    }[kind];
    const request = versions.find(({ version }) => version === versionOn(text))?.id;
    const deed = {
      kind,
      by,
      route: "thread",
      run,
      request,
      saw: gistOf(text),
      sawButtons: buttonsOf(card).some(({ value }) => value === request),
    };
    return record(deed, slack.as(by).reply(card.channel, card.ts, typed, { deliver: chance.happens(0.9) }));
  }

  function order() {
    const run = chance.pick(records.runs());
    if (!run) return;
    const by = chance.pick([ADMIN, ADMIN, anyone()]);
    const kind = chance.weighted({ retry: run.stall ? 10 : 1, cancel: 1, show: 1, stalled: 1, mine: 1 });
    return record({ kind, by, run: run.id }, slack.as(by).command(GENERAL, `/countersign ${kind} ${run.id}`));
  }

  return { start, click, reply, order };
}
