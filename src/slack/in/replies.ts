import { type Decision, requestId } from "../../review/request.js";
import type { Response } from "../../runtime/reviews/respond.js";
import { findPost, hasUnconfirmedPost, type Post, postAt, postsOf } from "../../store/posts.js";
import { requestNamed } from "../../store/requests.js";
import { findRun, hasEnded, type Run } from "../../store/runs.js";
import { StepError } from "../../workflow/errors.js";
import { formOf, parseCommand, readEntries } from "../../workflow/form.js";
import { MAIN_COMMAND } from "../commands.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { note } from "../out/notes.js";
import { relay } from "../out/relay.js";
import { wayRound } from "../out/requester.js";
import { tagOf } from "../out/tags.js";
import { postName, threadKind } from "../post-names.js";
import { plainText } from "../text/incoming.js";
import { parseReply, type Reply as Said } from "../text/reply.js";
import { mention, safe, say } from "../views/blocks.js";
import { relayedAnswer, relayedQuestion } from "../views/thread.js";
import { predatesRestore } from "./held.js";
import { type IncomingOf, positionOf } from "./incoming.js";
import { pointToNewCard, submit } from "./responses.js";
import { finish, type Turn } from "./turn.js";

type Reply = IncomingOf<"reply">;

/** Works out what a thread reply answers and what it says. */
export async function handleReply(desk: Desk, turn: Turn, reply: Reply): Promise<void> {
  const { db } = desk.engine;
  const root = await postAt(db, reply.thread.channel, reply.thread.ts);
  if (!root && (await hasUnconfirmedPost(db, reply.thread.channel))) throw notConfirmedYet();
  if (!root) return answerStrayCard(desk, turn, reply);
  const thread = threadKind(root.name);
  const run = await findRun(db, root.runId);
  if (!thread || !run) return finish(desk, turn);
  if (thread.kind === "question") return passAnswerOn(desk, turn, reply, run, thread);

  const from = reply.isBot ? undefined : reply.from;
  const said = parseReply(reply.text, desk.bot.userId);
  if (thread.kind === "moved" && said.kind !== "discussion") return pointToNewCard(desk, turn, from, root, thread.card);
  if (said.kind === "discussion") {
    return said.mentions.includes(run.requester)
      ? passQuestionOn(desk, turn, reply, run, thread.card)
      : finish(desk, turn);
  }
  const asked = await requestNamed(desk.engine.db, requestId(run.id, thread.card));
  if (asked?.terms.kind === "question" && said.kind !== "reject" && said.kind !== "empty") {
    const form = formOf(asked.terms.form);
    if (form.fields.length === 0) {
      const label = safe(asked.terms.button ?? "Answer");
      return finish(desk, turn, from, say(`That changed nothing. To answer, press *${label}* on the card.`));
    }
    const value = readEntries(form, parseCommand(form, plainText(reply.text)));
    const response = { decision: "answer", value, by: reply.from.user } as const;
    return submit(desk, turn, {
      from,
      thread: reply.thread,
      request: asked.id,
      response,
      route: "thread",
      byApp: reply.isBot,
    });
  }
  if (said.kind === "assent" || said.kind === "empty") {
    const hint =
      said.kind === "assent"
        ? "That changed nothing. To decide, use the buttons, or reply with just `approve` or `reject`."
        : "Attachments are not read. Please put your feedback into words.";
    return finish(desk, turn, hasEnded(run.status) ? undefined : from, say(hint));
  }

  const beginnings = (await postsOf(db, run.id)).filter(
    (post) => post.begins !== null && (post.name === root.name || post.thread === root.ts),
  );
  if (said.kind === "approve" && beginnings.some(({ ts }) => ts === null)) throw notConfirmedYet();
  // Feedback needs no particular version, so before the first has begun it goes to that one.
  const ordinal =
    lastBegunBefore(beginnings, reply.ts) ??
    (said.kind !== "approve" && run.requestCount >= thread.card ? thread.card : undefined);
  if (ordinal === undefined)
    return finish(
      desk,
      turn,
      from,
      say(
        "There was no complete version to answer yet, so nothing changed. Please reply again once the buttons are there.",
      ),
    );
  return submit(desk, turn, {
    from,
    thread: reply.thread,
    request: requestId(run.id, ordinal),
    response: responseOf(said, reply),
    route: "thread",
    byApp: reply.isBot,
  });
}

function responseOf(said: Extract<Said, { kind: Decision }>, { from: { user: by } }: Reply): Response {
  if (said.kind === "approve") return { decision: "approve", by };
  return { decision: said.kind, feedback: said.kind === "reject" ? said.reason : said.feedback, by };
}

/** A card that the database does not know, as after a restore, looks like any other. No answer to it counts. */
async function answerStrayCard(desk: Desk, turn: Turn, reply: Reply): Promise<void> {
  const { from, thread } = reply;
  const said = parseReply(reply.text, desk.bot.userId);
  const card = !reply.isBot && said.kind !== "discussion" && (await taggedCard(desk, thread));
  if (!card) return finish(desk, turn);
  // The runtime refuses it, and keeps it in the run's record.
  if (said.kind !== "assent" && said.kind !== "empty" && (await predatesRestore(desk, card.runId, thread))) {
    const request = requestId(card.runId, card.number);
    return submit(desk, turn, { from, thread, request, response: responseOf(said, reply), route: "thread" });
  }
  const advice = `\`${MAIN_COMMAND} mine\` lists what waits for you.`;
  return finish(desk, turn, from, say(`Countersign has no record of this card, so that did not count. ${advice}`));
}

async function taggedCard(
  { api }: Desk,
  thread: Reply["thread"],
): Promise<{ runId: string; number: number } | undefined> {
  try {
    const { messages = [] } = await api.call("conversations.replies", {
      ...thread,
      limit: 1,
      include_all_metadata: true,
    });
    const tag = messages[0] && tagOf(messages[0]);
    const kind = tag && threadKind(tag.name);
    return kind && kind.kind !== "question" ? { runId: tag.runId, number: kind.card } : undefined;
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

function lastBegunBefore(beginnings: Post[], replyTs: string): number | undefined {
  const begun = beginnings.filter(({ ts }) => ts !== null && positionOf(ts) < positionOf(replyTs));
  return begun.length > 0 ? Math.max(...begun.map(({ begins }) => begins ?? 0)) : undefined;
}

/** The reply may answer a post that Slack has taken but not yet confirmed to us. */
function notConfirmedYet(): StepError {
  return new StepError("unconfirmed-post", "A post has not been confirmed yet.", {
    transient: true,
    retryAfterMs: 2000,
  });
}

async function passQuestionOn(
  desk: Desk,
  turn: Turn,
  { from, thread, ts, text }: Reply,
  run: Run,
  card: number,
): Promise<void> {
  const channel = await wayRound(desk, run, thread.channel);
  if (!channel) return finish(desk, turn);
  const words = plainText(text.replace(new RegExp(`^\\s*(?://\\s*)?<@${run.requester}(?:\\|[^>]*)?>[\\s,]*`), ""));
  await desk.engine.db.commit([
    turn.done,
    relay(
      desk,
      { runId: run.id, name: postName.relayedQuestion(card, from.user, ts), channel },
      relayedQuestion(run, from.user, words),
    ),
    note(desk, from, say(`${mention(run.requester)} is not in this channel, so I passed that on by direct message.`)),
  ]);
}

async function passAnswerOn(
  desk: Desk,
  turn: Turn,
  { from, ts, text }: Reply,
  run: Run,
  asked: { card: number; from: string },
): Promise<void> {
  const card = await findPost(desk.engine.db, run.id, postName.card(asked.card));
  if (!card?.ts) return finish(desk, turn, from, say("The card is gone, so I could not pass that on."));
  const place = { runId: run.id, name: postName.relayedAnswer(ts), channel: card.channel, thread: card.ts };
  await desk.engine.db.commit([turn.done, relay(desk, place, relayedAnswer(from.user, asked.from, plainText(text)))]);
}
