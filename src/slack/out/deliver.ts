import type { SHOW_RUN } from "../../runtime/engine.js";
import type { Statement } from "../../store/database.js";
import type { StoredMail } from "../../store/mail.js";
import { findRun } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { threadLane } from "../post-names.js";
import { type Message, problem, safe, say } from "../views/blocks.js";
import { mirrorRun } from "./mirror.js";
import { deliverNote, type Note, note } from "./notes.js";
import type { Place } from "./poster.js";

type Relay = { kind: "relay"; place: Place; message: Message };
type Outgoing = typeof SHOW_RUN | Note | Relay;

/** Queues a message that carries one person's words to another. */
export function relay({ engine }: Desk, place: Place, message: Message): Statement {
  const payload: Relay = { kind: "relay", place, message };
  const { runId, name } = place;
  return engine.outbox.put({
    id: `${runId} ${name}`,
    lane: `relay ${runId}`,
    position: engine.clock.now(),
    runId,
    payload,
  });
}

/** The outbox's handler. */
export async function deliver(desk: Desk, mail: StoredMail, done: Statement): Promise<void> {
  const outgoing = mail.payload as Outgoing;
  switch (outgoing.kind) {
    case "show-run":
      await mirrorRun(desk, mail.id).catch(async (error) => {
        if (isRefusal(error) && error.code !== mail.fault?.cause) await tellOfTrouble(desk, mail.id, error.message);
        throw error;
      });
      break;
    case "note":
      await deliverNote(desk, outgoing);
      break;
    case "relay":
      desk.engine.inbox.kick(threadLane(await desk.poster.postOnce(outgoing.place, () => outgoing.message)));
  }
  await desk.engine.db.commit([done]);
}

async function tellOfTrouble(desk: Desk, runId: string, message: string): Promise<void> {
  const run = await findRun(desk.engine.db, runId);
  if (!run) return;
  const to = { user: run.requester, responseUrl: run.origin?.responseUrl as string | undefined };
  await desk.engine.db.commit([
    note(desk, to, say(`The card for “${safe(run.title)}” cannot be shown. ${problem(message)}`)),
  ]);
}
