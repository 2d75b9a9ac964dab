import type { KnownBlock } from "@slack/web-api";
import { isProgram } from "../../review/programs.js";
import type { Answer, RequestHead, StoredRequest, Turn } from "../../review/request.js";
import type { Run } from "../../store/runs.js";
import type { View } from "../../workflow/request.js";
import { layOutChanges } from "../text/layout.js";
import {
  actions,
  button,
  channelLink,
  context,
  excerpt,
  type Message,
  mention,
  mentions,
  safe,
  say,
} from "./blocks.js";
import { awaitedText, stageName, voters } from "./tally.js";

export function versionPart({ version }: StoredRequest, pages: KnownBlock[][], index: number): Message {
  const text = `Version ${version}, part ${index + 1} of ${pages.length}`;
  return { text, blocks: [context(`*${text}*`), ...(pages[index] ?? [])] };
}

/** The post with which a version begins: who is awaited, what was asked for, and what changed since `previous`. */
export async function versionAnnouncement(
  run: Run,
  request: StoredRequest,
  awaited: string[] | undefined,
  previous: StoredRequest | undefined,
  answers: Answer[],
): Promise<Message> {
  const people = (decision: Answer["decision"]): string[] => [
    ...new Set(
      answers.filter((answer) => answer.decision === decision).flatMap(({ by, with: others = [] }) => [by, ...others]),
    ),
  ];
  const [editors, askers] = [people("edit"), people("revise")];
  const headline =
    request.terms.kind === "question" ? "*A question is ready.*" : `*Version ${request.version} is ready.*`;
  const blocks = [
    ...(editors.length > 0 ? [context(`Edited by ${mentions(editors)}`)] : []),
    ...(askers.length > 0 ? [context(`Feedback from ${mentions(askers)}`)] : []),
    ...excerpt(
      answers
        .map(({ feedback }) => feedback)
        .join("\n\n")
        .trim(),
      4000,
    ),
  ];
  if (previous) {
    blocks.push(
      context(`Changes since version ${previous.version}`),
      ...(await layOutChanges(wording(previous.view), wording(request.view), 6000)),
    );
    const restorable = previous.terms.kind === "review" && previous.terms.editable !== undefined;
    if (restorable) blocks.push(actions(button("restore", `Restore version ${previous.version}`, previous.id)));
  }
  return say(`${headline} Waiting for ${awaitedText(run, request, awaited)}.`, ...blocks);
}

/** Tells those who are awaited now that they are. */
export function turnAnnouncement(
  run: Run,
  request: RequestHead,
  { reason, by }: Turn,
  awaited: string[] | undefined,
): Message {
  const what = {
    stage: `${mention(by)} has completed a stage, and ${stageName(request)} is next.`,
    handover: `${mention(by)} has handed this over, and shares one vote with their stand-in.`,
    reassigned: `${mention(by)} has reassigned this.`,
    policy: `${mention(by)} has applied the current policy, so approvals start afresh.`,
  };
  return say(`${what[reason]} Waiting for ${awaitedText(run, request, awaited)}.`);
}

/** One page of a text that starts in a channel and goes on in its thread. */
export function part(pages: KnownBlock[][], index: number): KnownBlock[] {
  const more = index === 0 ? " It goes on in the thread." : "";
  const footer = pages.length > 1 ? [context(`Part ${index + 1} of ${pages.length}.${more}`)] : [];
  return [...(pages[index] ?? []), ...footer];
}

export function publicationPart(pages: KnownBlock[][], index: number, body: string): Message {
  const firstLine = body.trimStart().split("\n", 1)[0] ?? "";
  return {
    text: index === 0 ? safe(firstLine.replace(/^#+ /, "")) || "Published" : `Part ${index + 1}`,
    blocks: part(pages, index),
  };
}

export function invitation(run: Run, channel: string): Message {
  return say(
    `“${safe(run.title)}” is waiting for you in ${channelLink(channel)}, which you are not in. Join it, or if it is private, ask ${isProgram(run.requester) ? "" : `${mention(run.requester)} or `}an admin to have you added.`,
  );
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

/** How a run ended, for its requester. `results` are outputs that went nowhere else. */
export function outcome(
  run: Run,
  request: RequestHead | undefined,
  publishedIn: string[],
  results: KnownBlock[][],
): Message {
  const title = `“${safe(run.title)}”`;
  const last = request?.answer;
  if (run.status === "rejected" && last?.decision === "reject") {
    return say(`${title} was rejected by ${mention(last.by)}.`, ...excerpt(last.feedback, 10_000));
  }
  if (publishedIn.length === 0) return say(`${title} is ${run.status}.`, ...part(results, 0));
  const approved = request?.status === "approved" ? `approved by ${voters(request.votes)} and ` : "";
  return say(`${title} was ${approved}published in ${publishedIn.map(channelLink).join(", ")}.`);
}

/** The outcome, and under it what the workflow had to say last. */
export function closingWord(requester: string, { text }: Message, told: KnownBlock[]): Message {
  return say(`${mention(requester)}, ${text}`, { type: "divider" }, ...told);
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
