import type { Mail } from "../../store/mail.js";
import type { SlackApi } from "../api.js";
import { isRefusal } from "../errors.js";

export type Retraction = { kind: "retraction"; channel: string; ts: string };

/** Has a message of the app's own deleted. */
export function retraction({ channel, ts }: { channel: string; ts: string }): Mail<Retraction> {
  const id = `retraction ${channel} ${ts}`;
  return { id, lane: id, position: 0, payload: { kind: "retraction", channel, ts } };
}

/** One that is gone already is no failure, so a lost answer can be tried again. */
export async function retract(api: SlackApi, { channel, ts }: Retraction): Promise<void> {
  await api.call("chat.delete", { channel, ts }).catch((error) => {
    if (!isRefusal(error)) throw error;
  });
}
