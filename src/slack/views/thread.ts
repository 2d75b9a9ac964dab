import type { KnownBlock } from "@slack/web-api";
import type { Answer, StoredRequest } from "../../review/request.js";
import type { Run } from "../../store/runs.js";
import type { View } from "../../workflow/request.js";
import { changeBlocks } from "../text/changes.js";
import { channelLink, context, excerpt, type Message, mention, mentions, safe, say } from "./blocks.js";
import { awaitedBy } from "./card.js";

export function versionPart({ version }: StoredRequest, pages: KnownBlock[][], index: number): Message {
  const text = `Version ${version}, part ${index + 1} of ${pages.length}`;
  return { text, blocks: [context(`*${text}*`), ...(pages[index] ?? [])] };
}

/** The post with which a version begins: who is awaited, what was asked for, and what changed since `previous`. */
export function versionAnnouncement(
  run: Run,
  request: StoredRequest,
  previous: StoredRequest | undefined,
  answers: Answer[],
): Message {
  const askers = [...new Set(answers.map(({ by }) => by))];
  const headline =
    request.terms.kind === "question" ? "*A question is ready.*" : `*Version ${request.version} is ready.*`;
  const feedback =
    answers.length > 0
      ? [
          context(`Feedback from ${mentions(askers)}`),
          ...excerpt(answers.map((answer) => answer.feedback).join("\n\n"), 4000),
        ]
      : [];
  const changes = previous
    ? [
        context(`Changes since version ${previous.version}`),
        ...changeBlocks(wording(previous.view), wording(request.view), 6000),
      ]
    : [];
  return say(`${headline} Waiting for ${awaitedBy(run, request)}.`, ...feedback, ...changes);
}

export function publicationPart(pages: KnownBlock[][], index: number, body: string): Message {
  const more = index === 0 ? " It goes on in the thread." : "";
  const footer = pages.length > 1 ? [context(`Part ${index + 1} of ${pages.length}.${more}`)] : [];
  const firstLine = body.trimStart().split("\n", 1)[0] ?? "";
  return {
    text: index === 0 ? safe(firstLine.replace(/^#+ /, "")) || "Published" : `Part ${index + 1}`,
    blocks: [...(pages[index] ?? []), ...footer],
  };
}

export function relayedQuestion(run: Run, from: string, text: string): Message {
  return say(
    `${mention(from)} is reviewing “${safe(run.title)}” and wrote to you:`,
    ...excerpt(text, 10_000),
    context("Reply in this message's thread, and I will pass your answer on."),
  );
}

export function relayedAnswer(from: string, to: string, text: string): Message {
  return say(`${mention(to)}, ${mention(from)} answered by direct message:`, ...excerpt(text, 10_000));
}

/** For a requester who cannot see the card. */
export function outcome(run: Run, decision: Answer | undefined, publishedIn: string[]): Message {
  const decided =
    decision?.decision === "approve" ? "approved" : decision?.decision === "reject" ? "rejected" : undefined;
  const how = decided && decision && run.status !== "cancelled" ? `${decided} by ${mention(decision.by)}` : run.status;
  const where = publishedIn.length > 0 ? ` and published in ${publishedIn.map(channelLink).join(", ")}` : "";
  return say(
    `“${safe(run.title)}” was ${how}${where}.`,
    ...(decided === "rejected" ? excerpt(decision?.feedback ?? "", 10_000) : []),
  );
}

/** Everything on a card that can change between versions. */
function wording({ title, body, fields = [], destination }: View): string {
  return [
    title,
    ...fields.map(({ label, value }) => `${label}: ${value}`),
    destination && `Goes to: ${destination}`,
    body,
  ]
    .filter(Boolean)
    .join("\n\n");
}
