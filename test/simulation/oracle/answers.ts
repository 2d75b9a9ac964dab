import { PROGRAM } from "../company.js";

const HEARD = "what is acknowledged takes effect or is refused with a reason";
const DECISIONS = ["approve", "revise", "reject", "edit", "answer"];
/** Refusals made before a request is looked at, which are therefore in no run's record. */
const TURNED_AWAY = /no complete version|Nothing changed\.|thread cannot be read/;
const REASON = /did not count|nothing changed|someone else|already|no new version|cannot|stand in/i;

/** The private words that reached a person. */
function wordsTo({ slack, messages }, person) {
  const direct = messages.filter(({ channel }) => {
    const { type, members } = slack.workspace.channel(channel);
    return type === "im" && members.includes(person);
  });
  return [...slack.history.notes(person), ...direct.filter(({ metadata }) => !metadata)].map(({ text }) => text);
}

export function checkStarts({ deeds, runs, violate }) {
  for (const { mark, acked, answer, by } of deeds.filter(({ kind }) => kind === "start")) {
    const started = runs.filter(({ title, parent }) => title.includes(mark) && !parent).length;
    if (started > 1) violate("nothing happens twice", `${mark} started ${started} runs`);
    if (started === 0 && acked && (by === PROGRAM || /Working on/.test(answer)))
      violate(HEARD, `${mark} started no run`);
  }
}

export function checkAnswers(outcome) {
  const { deeds, runs, violate, count } = outcome;
  const heard = runs.flatMap(({ audit }) => audit.filter(({ kind }) => kind.startsWith("response.")));
  for (const { kind, reason } of heard)
    count(reason ? "refusals" : "answers", reason ?? kind.slice("response.".length));
  const sent = deeds.filter(({ kind }) => DECISIONS.includes(kind));
  const sentAs = sent.map(({ by, run, kind, route }) => `${by} ${kind} by ${route} on ${run}`);
  const heardAs = heard.map(({ actor, run_id, decision, route }) => `${actor} ${decision} by ${route} on ${run_id}`);

  for (const person of new Set([...sent.map(({ by }) => by), ...heard.map(({ actor }) => actor)])) {
    const words = wordsTo(outcome, person);
    const missing = [];
    for (const sort of new Set([...sentAs, ...heardAs].filter((each) => each.startsWith(`${person} `)))) {
      const alike = sent.filter((_, index) => sentAs[index] === sort);
      const times = heardAs.filter((each) => each === sort).length;
      if (times > alike.length)
        violate("nothing happens twice", `${sort} was sent ${alike.length} times and heard ${times}`);
      for (let acked = alike.filter((deed) => deed.acked).length; acked > times; acked--) missing.push(sort);
    }
    // A bot's replies get no answer.
    if (person === "U0ROBOT") continue;
    if (missing.length > words.filter((text) => TURNED_AWAY.test(text)).length)
      violate(HEARD, `lost: ${missing.join("; ")}`);
    const refused = heard.filter(({ actor, reason, route }) => actor === person && reason && route !== "library");
    const told = words.filter((text) => REASON.test(text)).length;
    if (told < refused.length) violate(HEARD, `${person} was refused ${refused.length} times and told why ${told}`);
  }

  for (const { id, status, audit, requests } of runs) {
    for (const { kind, request, decision, actor } of audit) {
      const { status: now, answer, votes = [], held = [] } = requests[request - 1] ?? {};
      const tookEffect = {
        "response.accepted": now !== "open" && answer?.by === actor && answer.decision === decision,
        "response.counted": votes.some(({ by }) => by === actor),
        "response.held": held.some(({ by }) => by === actor),
      }[kind];
      if (tookEffect === false) violate(HEARD, `${actor}'s ${decision} left no trace on ${id}.${request}`);
    }
    const cancelled = deeds.some((deed) => deed.run === id && deed.kind === "cancel" && deed.route && deed.acked);
    if (cancelled && status !== "cancelled") violate(HEARD, `${id} was cancelled, and is ${status}`);
  }
}
