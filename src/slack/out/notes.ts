import { randomUUID } from "node:crypto";
import { isProgram } from "../../review/programs.js";
import type { Statement } from "../../store/database.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import type { Message } from "../views/blocks.js";
import { INERT } from "./poster.js";

/** Where a person is looking. */
export type Reader = { user: string; channel?: string; thread?: string; responseUrl?: string };

export interface Note {
  kind: "note";
  to: Reader;
  message: Message;
}

/** Queues a private word to one person. With `runId`, it is erased with that run. */
export function note({ engine }: Desk, to: Reader, message: Message, { runId }: { runId?: string } = {}): Statement {
  const payload: Note = { kind: "note", to, message };
  return engine.outbox.put({
    id: randomUUID(),
    lane: `note ${to.user}`,
    position: engine.outbox.nextPosition(),
    runId,
    payload,
  });
}

/** Tries the nearest way first. A direct message reaches people even where the app is not in the channel. */
export async function deliverNote({ api, people, engine }: Desk, { to, message }: Note): Promise<void> {
  const { user, channel, thread, responseUrl } = to;
  if (isProgram(user)) return;
  if (responseUrl && (await respondTo(responseUrl, message))) return;
  const ways = [
    ...(channel
      ? [() => api.call("chat.postEphemeral", { channel, user, thread_ts: thread, ...message, parse: "none" })]
      : []),
    async () => api.call("chat.postMessage", { channel: await people.directChannel(user), ...message, ...INERT }),
  ];
  for (const send of ways) {
    try {
      await send();
      return;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
  engine.log.warn({ user }, "A private note could not be delivered");
}

/** A response URL works without membership, but only five times and for half an hour. */
async function respondTo(url: string, message: Message): Promise<boolean> {
  const body = JSON.stringify({ ...message, ...INERT, response_type: "ephemeral", replace_original: false });
  const options = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
    signal: AbortSignal.timeout(10_000),
  };
  const response = await fetch(url, options).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}
