import type { KnownBlock } from "@slack/web-api";
import type { Item } from "../../runtime/reports/overview.js";
import { hasEnded } from "../../store/runs.js";
import type { StandIn } from "../../store/stand-ins.js";
import { MAIN_COMMAND } from "../commands.js";
import { context, mention, plain, safe, section, when } from "./blocks.js";
import { remedyButton } from "./remedies.js";

export const ITEMS_PER_LIST = 5;

export type LinkedItem = Item & { link?: string };

const LISTS = {
  awaited: {
    title: "Waiting for you",
    empty: "Nothing is waiting for you.",
    more: "More are waiting. These are the oldest.",
  },
  started: { title: "Started by you", empty: "You have not started anything yet.", more: "These are your latest." },
  decided: {
    title: "Recently decided by you",
    empty: "You have not decided anything yet.",
    more: "These are the latest.",
  },
  all: {
    title: "Latest runs, by anyone",
    empty: "Nobody has started a run yet.",
    more: "`countersign runs list` lists them all.",
  },
};

/** `items` has one entry more than is shown if there are more. */
export function listBlocks(list: keyof typeof LISTS, items: LinkedItem[]): KnownBlock[] {
  const { title, empty, more } = LISTS[list];
  const rows = items.slice(0, ITEMS_PER_LIST).map(({ run, request, link }): KnownBlock => {
    const standing =
      list === "awaited" && request
        ? `Waiting since ${when(request.waitingSince)}`
        : `Now ${run.status}, since ${when(run.since)}`;
    const facts = [run.workflow, list !== "started" && mention(run.requester), standing, link];
    const row = section(`*${safe(run.title || run.workflow, 80)}*\n${facts.filter(Boolean).join("  ·  ")}`);
    return list === "started" && !hasEnded(run.status)
      ? { ...row, accessory: remedyButton("cancel", run.id, "Cancel run") }
      : row;
  });
  const footnote = items.length === 0 ? empty : items.length > rows.length ? more : undefined;
  return [{ type: "header", text: plain(title, 150) }, ...rows, ...(footnote ? [context(footnote)] : [])];
}

export function standInBlocks(person: string, standIns: StandIn[]): KnownBlock[] {
  const lines = standIns
    .slice(0, 10)
    .map(({ principal, standIn, endsAt }) =>
      principal === person
        ? `${mention(standIn)} stands in for you until ${when(endsAt)}.`
        : `You stand in for ${mention(principal)} until ${when(endsAt)}.`,
    );
  return [
    context(
      lines.join("\n") || `Going away? \`${MAIN_COMMAND} stand-in @PERSON 2030-01-31\` lets someone answer for you.`,
    ),
  ];
}
