import { buttonsOf, textOf } from "../../../src/sandbox/slack/reading.js";
import { gistOf, tagOf, versionOn } from "../marks.js";

const SHOWN = "cards match the database";
const WORDS = {
  open: /./,
  approved: /Approved|Sent for review/,
  answered: /done by/,
  rejected: /Rejected|Declined|Discarded/,
  revised: /Changes requested|Rejected|Discarded/,
  edited: /Edited/,
  expired: /Expired/,
  withdrawn: /Withdrawn/,
};

export function checkCards({ runs, messages, records, violate }) {
  const tagged = messages.map((message) => ({ ...tagOf(message), message })).filter(({ run }) => run);
  const tags = tagged.map(({ run, name }) => `${name} of ${run}`);
  for (const tag of tags.filter((each, index) => tags.indexOf(each) < index))
    violate("nothing happens twice", `${tag} is posted again`);

  // A card that cannot be drawn from damaged content stays as it was, and its run is listed as stalled.
  for (const run of runs.filter(({ forged }) => !forged)) {
    for (const head of new Map(run.requests.map((request) => [request.card, request])).values()) {
      const card = tagged.find(({ run: id, name }) => id === run.id && name === `card ${head.card}`)?.message;
      const differs = (how) => violate(SHOWN, `${head.id} is ${head.status}, and its card ${how}`);
      if (!card) {
        if (head.status !== "withdrawn" && head.status !== "expired") differs("is missing");
        continue;
      }
      const text = textOf(card);
      const { view } = JSON.parse(records.contentOf(head));
      const deciding = buttonsOf(card).filter(({ action_id }) => ["approve", "answer", "reject"].includes(action_id));
      const targets = deciding.map(({ value }) => value).join();
      if (targets !== (head.status === "open" ? `${head.id},${head.id}` : "")) differs(`has buttons for [${targets}]`);
      if (!WORDS[head.status].test(text)) differs(`says ${JSON.stringify(text.slice(-200))}`);
      if (versionOn(text) !== head.version) differs(`shows version ${versionOn(text)}`);
      if (gistOf(text) !== gistOf(JSON.stringify(view))) differs(`shows ${gistOf(text)}`);
      if (head === run.requests.at(-1) && /Stalled\./.test(text) !== (run.status === "stalled"))
        differs(`is wrong about the run, which is ${run.status}`);
    }
  }
}
