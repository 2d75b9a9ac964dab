import { isProgram } from "../../review/programs.js";
import type { Statement } from "../../store/database.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { threadLane } from "../post-names.js";
import type { Message } from "../views/blocks.js";
import type { Place } from "./poster.js";

/** A place whose `channel` may be a person, for their direct messages with the app. */
export type Relay = { kind: "relay"; place: Place; message: Message };

/** Queues a finished message that is to be posted once. */
export function relay(
  { engine }: Desk,
  place: Place,
  message: Message,
  queue = { lane: `relay ${place.channel}`, position: engine.outbox.nextPosition() },
): Statement {
  const payload: Relay = { kind: "relay", place, message };
  return engine.outbox.put({ id: `${place.runId} ${place.name}`, ...queue, runId: place.runId, payload });
}

export async function deliverRelay({ engine, poster, people }: Desk, { place, message }: Relay): Promise<void> {
  if (isProgram(place.channel)) return;
  try {
    const channel = /^[UW]/.test(place.channel) ? await people.directChannel(place.channel) : place.channel;
    engine.inbox.kick(threadLane(await poster.postOnce({ ...place, channel }, () => message)));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    engine.log.warn(
      { run: place.runId, channel: place.channel, cause: error.code },
      "A message could not be delivered",
    );
  }
}
