import { faultNotice, type Notice } from "../../runtime/work/notices.js";
import type { Statement } from "../../store/database.js";
import type { StoredMail } from "../../store/mail.js";
import { findRun } from "../../store/runs.js";
import type { StepError } from "../../workflow/errors.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { type Conclusion, deliverConclusion, deliverUpload, type Upload } from "../subcommands/report.js";
import { problem, safe, say } from "../views/blocks.js";
import { alertAdmins } from "./alerts.js";
import { foldDeadlines } from "./deadlines.js";
import { type HomeRefresh, publishHome } from "./home.js";
import { mirrorRun } from "./mirror.js";
import { deliverNote, type Note, note } from "./notes.js";
import { deliverRelay, type Relay } from "./relay.js";
import { type Retraction, retract } from "./retract.js";
import { deliverTelling } from "./telling.js";

/** The outbox's handler. */
export async function deliver(desk: Desk, mail: StoredMail, done: Statement): Promise<void> {
  const { db } = desk.engine;
  const outgoing = mail.payload as Notice | Note | Relay | HomeRefresh | Conclusion | Upload | Retraction;
  switch (outgoing.kind) {
    case "deadline":
      return foldDeadlines(desk, mail);
    case "fault":
      return db.commit([done, ...(await alertAdmins(desk, outgoing.cause, outgoing.message))]);
    case "show-run":
      await mirrorRun(desk, mail.id).catch(async (error) => {
        if (isRefusal(error) && error.code !== mail.fault?.cause) await tellOfTrouble(desk, mail.id, error);
        throw error;
      });
      break;
    case "tell":
      await deliverTelling(desk, mail, outgoing);
      break;
    case "note":
      await deliverNote(desk, outgoing);
      break;
    case "relay":
      await deliverRelay(desk, outgoing);
      break;
    case "conclusion":
      await deliverConclusion(desk, outgoing);
      break;
    case "upload":
      await deliverUpload(desk, mail.id, outgoing);
      break;
    case "retraction":
      await retract(desk.api, outgoing);
      break;
    case "home":
      await publishHome(desk, outgoing);
  }
  await db.commit([done]);
}

async function tellOfTrouble(desk: Desk, runId: string, { code, message }: StepError): Promise<void> {
  const { db, outbox } = desk.engine;
  const run = await findRun(db, runId);
  if (!run) return;
  const to = { user: run.requester, responseUrl: run.origin?.responseUrl };
  const word = say(`The card for “${safe(run.title)}” cannot be shown. ${problem(message)}`);
  await db.commit([note(desk, to, word, { runId }), outbox.put(faultNotice(runId, { cause: code, message }))]);
}
