import { setImmediate as nextTurn } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import type { APIPromise } from "openai";

/** A server that is quicker than we are would otherwise keep Slack's requests waiting. */
const EVENTS_PER_TURN = 500;

/**
 * The events of a streamed answer. The client's own reader copies all that it has yet to read once for each event, so
 * it takes the square of what arrives together.
 */
export async function* eventsOf<Event>(call: APIPromise<AsyncIterable<Event>>): AsyncGenerator<Event> {
  const { body, headers } = await call.asResponse();
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
  const decoder = new TextDecoder();
  let count = 0;
  // What follows the end is still read, so that the connection can be used again.
  let hasEnded = false;
  for await (const bytes of body ?? []) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    for (const data of arrived.splice(0)) {
      hasEnded ||= data.startsWith("[DONE]");
      if (hasEnded) break;
      const event = JSON.parse(data);
      if (event?.error) throw new (await import("openai")).APIError(undefined, event.error, undefined, headers);
      yield event;
      if (++count % EVENTS_PER_TURN === 0) await nextTurn();
    }
  }
}
