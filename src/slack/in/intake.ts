import type { ModalView } from "@slack/web-api";
import { parseRequestId } from "../../review/request.js";
import type { Statement } from "../../store/database.js";
import type { Mail } from "../../store/mail.js";
import type { Desk } from "../desk.js";
import { note, type Reader } from "../out/notes.js";
import { threadLane } from "../post-names.js";
import { say } from "../views/blocks.js";
import { cleaned } from "./cleaning.js";
import type { Incoming, IncomingOf } from "./incoming.js";

export type Ack = (body?: object) => Promise<void>;

/** If this fails, Slack gets no ack. */
export async function store(desk: Desk, mail: Mail<Incoming>, alongside: Statement[] = []): Promise<void> {
  await desk.engine.db.commit([desk.engine.inbox.put(await cleaned(desk, mail)), ...alongside]);
}

/** In its card's lane, so that it takes its turn among the replies in the thread. */
export function storeResponse(
  desk: Desk,
  id: string,
  position: number,
  sent: Omit<IncomingOf<"response">, "kind">,
): Promise<void> {
  const runId = parseRequestId(sent.request)?.runId;
  return store(desk, { id, lane: threadLane(sent.thread), position, runId, payload: { kind: "response", ...sent } });
}

/** In the lane of the person who sent it. */
export function storeFor(
  desk: Desk,
  id: string,
  payload: Incoming & { from: Reader },
  alongside?: Statement[],
): Promise<void> {
  return store(
    desk,
    { id, lane: `person ${payload.from.user}`, position: desk.engine.clock.now() * 1000, payload },
    alongside,
  );
}

/** A trigger lasts three seconds, so nothing slow may come before this. */
export async function openModal(desk: Desk, trigger_id: string, view: ModalView, reader: Reader): Promise<void> {
  await desk.api
    .call("views.open", { trigger_id, view })
    .catch(() => desk.engine.db.commit([note(desk, reader, say("The form could not be opened. Please try again."))]));
}
