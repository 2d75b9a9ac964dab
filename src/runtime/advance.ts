import { setImmediate as nextTurn } from "node:timers/promises";
import { mergeHeld } from "../review/judge.js";
import { isSuperseded } from "../review/request.js";
import type { History } from "../store/history.js";
import { latestOfSeries } from "../store/requests.js";
import type { Transition } from "../workflow/checkpoint.js";
import { phaseOf } from "../workflow/superstep.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import { watchCaller } from "./reviews/awaiting-caller.js";
import { closeRequest, openRequest, setWaiting, withdrawRequests } from "./reviews/requests.js";
import { withRoutes } from "./step/history.js";

const TITLE_LENGTH = 200;
const OPENED_PER_TURN = 100;

/** Puts a transition into a change: its checkpoint, the requests that open and close, and the run's new status. */
export async function advance(
  core: Core,
  change: Change,
  transition: Transition,
  outputsBefore: number,
  history: History = {},
): Promise<void> {
  let { checkpoint } = transition;
  const closing = new Set(transition.withdrawn.map(({ task, name }) => `${task}/${name}`));
  if (closing.size > 0) await withdrawRequests(change, ({ task, name }) => closing.has(`${task}/${name}`));

  const hadRequests = change.run.requestCount > 0;
  for (const [index, opened] of transition.opened.entries()) {
    if (index > 0 && index % OPENED_PER_TURN === 0) await nextTurn();
    // No card or reminder: people owe nothing here.
    if (opened.request.askOf === "caller") {
      change.audit({ kind: "caller.asked", facts: { step: opened.task } });
      change.events.push({ type: "caller.asked", view: opened.request.view });
      continue;
    }
    const stored = hadRequests ? await latestOfSeries(change.store, opened.series) : undefined;
    const latest = stored && (change.requests.get(stored.ordinal) ?? stored);
    // If one revision led to several subjects, the first takes the card and the others get their own.
    const taken =
      latest &&
      [...change.requests.values()].some(({ card, ordinal }) => card === latest.card && ordinal > latest.ordinal);
    const previous = latest && isSuperseded(latest) && !taken ? latest : undefined;
    const request = await openRequest(core, change, opened, previous);
    change.run.title ||= shortTitle(request.view.title);
    const held = mergeHeld(previous?.held ?? []);
    if (held) checkpoint = closeRequest(change, checkpoint, request, held);
  }

  change.saveCheckpoint(checkpoint, withRoutes(history, transition));
  for (const value of checkpoint.outputs.slice(outputsBefore)) change.events.push({ type: "output", value });
  const phase = phaseOf(checkpoint);
  if (phase === "rejected") await withdrawRequests(change);
  if (phase === "waiting") await setWaiting(change);
  else change.setStatus(phase);
  await watchCaller(change);
}

export function shortTitle(text: string): string {
  return [...text.slice(0, 2 * TITLE_LENGTH)].slice(0, TITLE_LENGTH).join("");
}
