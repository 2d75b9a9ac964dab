import type { Button, KnownBlock } from "@slack/web-api";
import type { Remedy, StalledRun } from "../../runtime/reports/stalled.js";
import { NO_APPROVER } from "../../runtime/reviews/requests.js";
import type { Run } from "../../store/runs.js";
import { sha256 } from "../../workflow/json.js";
import { actions, button, confirming, problem, section } from "./blocks.js";

const LABELS: Record<Remedy, string> = {
  nudge: "Nudge",
  reassign: "Reassign",
  "apply-policy": "Apply current policy",
  retry: "Retry",
  "retry-all": "Retry all",
  repeat: "Repeat",
  repost: "Repost",
  release: "Release",
  cancel: "Cancel",
};

const CONFIRMATIONS: Partial<Record<Remedy, Partial<Button>>> = {
  repeat: confirming(
    "Do it again?",
    "Only if you have checked that it did not happen. Otherwise it will happen twice.",
    "It did not happen",
  ),
  release: confirming(
    "Let this run go on?",
    "It goes on from where the backup has it. If it has paid or published since, cancel it instead.",
    "I have checked",
  ),
  cancel: confirming(
    "End this run?",
    "Its open requests are withdrawn, and it cannot be taken up again.",
    "End the run",
  ),
};

const ON_A_REQUEST: readonly Remedy[] = ["nudge", "reassign", "apply-policy"];

export function remedyButton(remedy: Remedy, target: string, label = LABELS[remedy]): Button {
  return button(remedy, label, target, CONFIRMATIONS[remedy]);
}

/** Repeat is for the one attempt that its button was shown for, never for a later one that nobody has checked. */
export function repeatTarget({ id, stall }: Pick<Run, "id" | "stall">): string {
  return `${id} ${sha256(`${stall?.effect} ${stall?.issue}`).slice(0, 16)}`;
}

export function remedyButtons({ run, request = "", remedies }: StalledRun): KnownBlock {
  const targetOf = (remedy: Remedy): string =>
    remedy === "repeat" ? repeatTarget(run) : ON_A_REQUEST.includes(remedy) ? request : run.id;
  return actions(...remedies.map((remedy) => remedyButton(remedy, targetOf(remedy))));
}

/** On a card: why the run is stalled, and what mends it. */
export function stallBlocks({ id, stall, wakeAt }: Run): KnownBlock[] {
  if (!stall) return [];
  const why = `:warning: *Stalled.* ${problem(stall.message)}`;
  if (stall.cause === NO_APPROVER) return [section(`${why} An admin can mend that with \`/countersign show ${id}\`.`)];
  return [
    section(`${why}${wakeAt === undefined ? "" : " It will be tried again by itself."}`),
    actions(stall.effect ? remedyButton("repeat", repeatTarget({ id, stall })) : remedyButton("retry", id)),
  ];
}
