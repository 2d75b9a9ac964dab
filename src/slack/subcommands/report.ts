import { randomUUID } from "node:crypto";
import { WORKSPACE } from "../../runtime/audit/index.js";
import type { Statement } from "../../store/database.js";
import type { SubcommandResult } from "../../workflow/office.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { deliverNote, note, type Reader } from "../out/notes.js";
import type { Place } from "../out/poster.js";
import { postName } from "../post-names.js";
import { context, excerpt, type Message, problem, safe, say, section } from "../views/blocks.js";
import { bodyPages } from "../views/content.js";

export type Outcome = SubcommandResult | { failure: string };

/** The answer that takes the place of a progress message. */
export type Conclusion = { kind: "conclusion"; to: Reader; place: Place; message: Message };
export type Upload = { kind: "upload"; to: Reader; file: NonNullable<SubcommandResult["file"]> };

/** Queues the answer, so that Slack being away does not make the subcommand run again. */
export async function report(desk: Desk, to: Reader, outcome: Outcome, place?: Place): Promise<Statement[]> {
  const queue = (lane: string, payload: Conclusion | Upload): Statement =>
    desk.engine.outbox.put({ id: randomUUID(), lane, position: desk.engine.outbox.nextPosition(), payload });
  const pages = (await pagesOf(outcome)).map((message, index) =>
    place && index === 0
      ? queue(`note ${to.user}`, { kind: "conclusion", to, place, message })
      : note(desk, to, message),
  );
  const file = "file" in outcome && outcome.file;
  return file ? [...pages, queue(`upload ${to.user}`, { kind: "upload", to, file })] : pages;
}

export async function deliverConclusion(desk: Desk, { to, place, message }: Conclusion): Promise<void> {
  const { poster } = desk;
  try {
    await poster.update(await poster.postOnce(place, () => message), message);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await deliverNote(desk, { kind: "note", to, message });
  }
}

export async function deliverUpload(desk: Desk, id: string, { to, file }: Upload): Promise<void> {
  try {
    const channel = await desk.people.directChannel(to.user);
    const place = { runId: WORKSPACE, name: postName.attachment(id, "answer"), channel };
    await desk.poster.shareOnce(place, (beforeSharing) => desk.files.upload(channel, file, { beforeSharing }));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const message = say(`“${safe(file.name)}” could not be sent to you. ${problem(error.message)}`);
    // Behind the answer that promises the file.
    await desk.engine.db.commit([note(desk, to, message)]);
  }
}

async function pagesOf(outcome: Outcome): Promise<Message[]> {
  if ("failure" in outcome) return [say(":warning: That did not work.", ...excerpt(outcome.failure, 7000))];
  const { text, file } = outcome;
  const [first = [section("Done.")], ...rest] = await bodyPages(text);
  const pointer = file ? [context(`I am sending “${safe(file.name)}” to your direct messages.`)] : [];
  return [[...first, ...pointer], ...rest].map((blocks) => ({ text: safe(text) || "Done.", blocks }));
}
