import type { Verdict } from "../../review/judge.js";
import { explain } from "../../review/refusal.js";
import { parseRequestId } from "../../review/request.js";
import { CARD_DELETED } from "../../runtime/reports/stalled.js";
import { type Response, respond } from "../../runtime/reviews/respond.js";
import type { Statement } from "../../store/database.js";
import { firstInLane } from "../../store/mail.js";
import { findPost, type Post, postAt } from "../../store/posts.js";
import { requestHead } from "../../store/requests.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { note, type Reader } from "../out/notes.js";
import { postName, threadKind } from "../post-names.js";
import { literalPages } from "../text/literal.js";
import { cardLink, context, excerpt, mention, problem, say } from "../views/blocks.js";
import type { Thread } from "../views/modals.js";
import { lookIntoHold, predatesRestore } from "./held.js";
import { readThread } from "./read-thread.js";
import { finish, type Turn } from "./turn.js";

interface Sent {
  /** Absent for a bot, which is told nothing. */
  from?: Reader;
  thread: Thread;
  request: string;
  response: Response;
  route: "button" | "modal" | "thread";
  byApp?: boolean;
}

/** Puts a response before the runtime. Its outcome, any private word about it and the inbox entry commit together. */
export async function submit(desk: Desk, turn: Turn, sent: Sent): Promise<void> {
  const { engine } = desk;
  const { from, request, response, route } = sent;

  const runId = parseRequestId(request)?.runId ?? "";
  await lookIntoHold(desk, runId);

  // An approval must come from the card whose thread is being read.
  const clicked =
    response.decision === "approve" ? await postAt(engine.db, sent.thread.channel, sent.thread.ts) : undefined;
  const kind = clicked && threadKind(clicked.name);
  if (clicked && kind?.kind === "moved") return pointToNewCard(desk, turn, from, clicked, kind.card);

  // Feedback that was typed first but never reached us has to count first.
  if (
    response.decision !== "revise" &&
    response.decision !== "edit" &&
    (await requestHead(engine.db, request))?.status === "open"
  ) {
    try {
      await readThread(desk, sent.thread);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (error.code !== CARD_DELETED && response.decision === "approve") {
        return finish(
          desk,
          turn,
          from,
          say(
            `That did not count, because the card's thread cannot be read. ${problem(error.message)} Then approve again.`,
          ),
        );
      }
    }
    if ((await firstInLane(engine.db, "inbox", turn.mail.lane))?.id !== turn.mail.id) return;
  }

  await respond(engine, request, response, {
    route,
    byApp: sent.byApp,
    sentAt: (await predatesRestore(desk, runId, sent.thread)) ? 0 : turn.mail.position / 1000,
    commitWith: (verdict) => [turn.done, ...(from ? wordsOn(desk, verdict, from, sent) : [])],
  });
}

function wordsOn(desk: Desk, verdict: Verdict, from: Reader, { request, response, route }: Sent): Statement[] {
  const runId = parseRequestId(request)?.runId;
  if (verdict.kind === "hold")
    return [note(desk, from, say("A new version is being written. What you sent is kept, and will be applied to it."))];
  if (verdict.kind !== "refuse") return [];
  const { refusal } = verdict;
  const why =
    refusal.reason === "invalid" || refusal.reason === "damaged"
      ? problem(explain(refusal))
      : explain(refusal, mention);
  if (response.decision === "edit" && refusal.reason !== "unchanged") {
    return [
      note(desk, from, say(`${why} Your text is not lost: I have sent it to you by direct message.`)),
      ...giveBack(desk, from.user, "Your edit, which was not applied", response.text, runId),
    ];
  }
  // A modal's text is nowhere else to be found.
  const typed = route === "modal" ? excerpt(typedIn(response), 9000) : [];
  return [note(desk, from, say(why, ...(typed.length > 0 ? [context("You wrote:"), ...typed] : [])), { runId })];
}

export function typedIn(response: Response): string {
  if (response.decision === "approve") return "";
  if (response.decision === "edit") return response.text;
  if (response.decision !== "answer") return response.feedback ?? "";
  return typeof response.value === "string" ? response.value : JSON.stringify(response.value, null, 2);
}

/** Tells someone who answered a card that has been replaced where its successor is. */
export async function pointToNewCard(
  desk: Desk,
  turn: Turn,
  from: Reader | undefined,
  old: Post,
  card: number,
): Promise<void> {
  const link = cardLink(desk.bot.url, await findPost(desk.engine.db, old.runId, postName.card(card)));
  return finish(
    desk,
    turn,
    from,
    say(`This card has been replaced, so that did not count. Please answer on the new one. ${link ?? ""}`),
  );
}

/** By direct message, which lasts, unlike a private note in a channel. */
export function giveBack(desk: Desk, user: string, what: string, text: string, runId?: string): Statement[] {
  const pages = literalPages(text);
  return pages.map((page, index) =>
    note(desk, { user }, say(`${what} (part ${index + 1} of ${pages.length}):`, ...page), { runId }),
  );
}
