import { SpanKind } from "@opentelemetry/api";
import { draftRun } from "../../runtime/control.js";
import { NOT_IN_CHANNEL } from "../../runtime/reports/stalled.js";
import type { Statement } from "../../store/database.js";
import type { StoredMail } from "../../store/mail.js";
import { livePostsIn, postAt, undrawnPostsIn } from "../../store/posts.js";
import { traced } from "../../telemetry/spans.js";
import { CountersignError, StepError } from "../../workflow/errors.js";
import { MAIN_COMMAND } from "../commands.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { doubt } from "../out/mirror.js";
import { threadKind } from "../post-names.js";
import { handleFiles, handleSubcommand } from "../subcommands/handle.js";
import { excerpt, problem, say } from "../views/blocks.js";
import { runTypedTo } from "./cleaning.js";
import type { Incoming, IncomingOf } from "./incoming.js";
import { handleOrder } from "./orders.js";
import { handleReply } from "./replies.js";
import { submit, typedIn } from "./responses.js";
import { finish, type Turn } from "./turn.js";

/** The inbox's handler. Slack has had its ack, so look-ups and decisions can take their time. */
export async function handle(desk: Desk, mail: StoredMail, done: Statement): Promise<void> {
  const incoming = mail.payload as Incoming;
  const turn = { mail, done };
  if (await isForAnotherReplica(desk, incoming))
    throw new StepError("changed-code", "Another replica has this workflow.", { transient: true, retryAfterMs: 1 });
  try {
    await dispatch(desk, turn, incoming);
  } catch (error) {
    // Trying again would get the same answer, and would hold up what others have sent since.
    const final = isRefusal(error) || (error instanceof CountersignError && !(error instanceof StepError));
    if (!final || !("from" in incoming)) throw error;
    const typed =
      incoming.kind === "start" ? incoming.title : incoming.kind === "response" ? typedIn(incoming.response) : "";
    await finish(desk, turn, incoming.from, say(`Nothing changed. ${problem(error.message)}`, ...excerpt(typed, 9000)));
  }
}

/** Without a run's workflow, what was typed would be recorded uncleaned. */
async function isForAnotherReplica({ engine: { db, graphs, replicas } }: Desk, incoming: Incoming): Promise<boolean> {
  if (!replicas.areMany) return false;
  const needed = "workflow" in incoming ? incoming : await runTypedTo(db, incoming);
  return needed !== undefined && !graphs.has(needed.workflow) && replicas.haveBetter(needed);
}

async function dispatch(desk: Desk, turn: Turn, incoming: Incoming): Promise<void> {
  switch (incoming.kind) {
    case "start":
      return traced(`command ${incoming.workflow}`, { kind: SpanKind.CONSUMER }, () => start(desk, turn, incoming));
    case "response":
      return submit(desk, turn, incoming);
    case "reply":
      return handleReply(desk, turn, incoming);
    case "order":
      return handleOrder(desk, turn, incoming);
    case "subcommand":
      return handleSubcommand(desk, turn, incoming);
    case "files":
      return handleFiles(desk, turn, incoming);
    case "direct-message":
      return finish(
        desk,
        turn,
        incoming.from,
        say(`To answer one of my messages, reply in its thread. \`${MAIN_COMMAND} help\` shows what I can do.`),
      );
    case "changed-reply":
      return finish(
        desk,
        turn,
        incoming.from,
        say("Editing or deleting a reply changes nothing. To say something else, reply again."),
      );
    case "card-trouble": {
      const { db } = desk.engine;
      const posts = incoming.ts
        ? [await postAt(db, incoming.channel, incoming.ts)]
        : await livePostsIn(db, incoming.channel);
      return db.commit([
        turn.done,
        ...posts.flatMap((post) => (post && threadKind(post.name) ? doubt(desk, post) : [])),
      ]);
    }
    case "joined":
      // Cards that could not be redrawn while we were out, of ended runs too.
      await desk.engine.db.commit(
        (await undrawnPostsIn(desk.engine.db, incoming.channel)).flatMap((post) => doubt(desk, post)),
      );
      await Promise.all([desk.engine.wakeStalled(NOT_IN_CHANNEL), desk.engine.outbox.poll(Number.MAX_SAFE_INTEGER)]);
      return finish(desk, turn);
  }
}

async function start(
  { engine, people }: Desk,
  { done }: Turn,
  { from, direct, workflow, input, title }: IncomingOf<"start">,
): Promise<void> {
  // The app cannot post into other people's direct messages, only into its own.
  const channel = direct ? await people.directChannel(from.user) : from.channel;
  const origin = { channel, responseUrl: from.responseUrl };
  const change = await draftRun(engine, workflow, input, { by: from.user, title, origin });
  change.write([done]);
  await engine.ledger.commit(change);
}
