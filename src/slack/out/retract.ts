import { CARD_DELETED } from "../../runtime/stalled.js";
import type { CallOptions, SlackApi } from "../api.js";
import { hasCause } from "../errors.js";

/** Deletes a message of the app's own. One that is gone already is no failure, so a lost answer can be tried again. */
export async function retract(
  api: SlackApi,
  { channel, ts }: { channel: string; ts: string },
  options?: CallOptions,
): Promise<void> {
  try {
    await api.call("chat.delete", { channel, ts }, options);
  } catch (error) {
    if (!hasCause(error, CARD_DELETED)) throw error;
  }
}
