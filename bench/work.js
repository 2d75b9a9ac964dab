import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";

const FEEDBACK = "shorter";

/** Words that do not repeat, so that a store which compresses gains about as much as it would on prose. */
const WORDS = createHash("shake256", { outputLength: 4096 })
  .digest()
  .map((byte) => "     eeeetttaaooiinnsshhrdlcumwfgypb".charCodeAt(byte % 36))
  .toString("latin1")
  .replaceAll(/ +/g, " ");

/** 2 KB, and different for every cycle and every feedback. */
export function draftText(cycle, feedback = "first") {
  return `Draft ${cycle}, ${feedback}. `.padEnd(2048, WORDS);
}

/**
 * The review cycle, the same for every side. `start` and `answer` resolve, once the run waits or has ended, with its
 * `draft` or what it `published`. Each call has its own turn of the event loop, as a request from outside would.
 */
export function cycleOn(side) {
  let next = 0;
  return async () => {
    const cycle = next++;
    await nextTurn();
    const first = await side.start(cycle);
    assert.equal(first.draft, draftText(cycle));
    await nextTurn();
    const second = await side.answer(first, { decision: "revise", feedback: FEEDBACK });
    assert.equal(second.draft, draftText(cycle, FEEDBACK));
    await nextTurn();
    const { published } = await side.answer(second, { decision: "approve" });
    assert.equal(published, second.draft);
  };
}
