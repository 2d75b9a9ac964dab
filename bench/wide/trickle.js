import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";

const EVERY_MS = 10;

/** An event that is stored before its ack, and then leads to nothing: a channel that has no cards is archived. */
const event = (n) => ({
  type: "event_callback",
  event_id: `EvTrickle${n}`,
  event_time: Math.floor(Date.now() / 1000),
  event: { type: "channel_archive", channel: "C0UNUSED" },
});

/** Sends events, as signed requests or in socket envelopes, until `work` is done. Gives the slowest ack's time. */
export async function slowestAckDuring(slack, work) {
  let isDone = false;
  async function trickle() {
    let slowest = 0;
    for (let n = 0; !isDone; n++) {
      const sent = performance.now();
      assert.ok((await slack.redeliver(event(n), 0)).acked, "An event got no ack.");
      slowest = Math.max(slowest, performance.now() - sent);
      await delay(EVERY_MS);
    }
    return slowest;
  }
  const finish = () => {
    isDone = true;
  };
  const [slowest] = await Promise.all([trickle(), work().finally(finish)]);
  return slowest;
}
