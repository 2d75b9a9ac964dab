import type { KnownBlock } from "@slack/web-api";
import { heldRejection } from "../../review/judge.js";
import type { StoredRequest } from "../../review/request.js";
import { hasEnded, type Run } from "../../store/runs.js";
import {
  actions,
  button,
  channelLink,
  context,
  excerpt,
  type Message,
  mention,
  mentions,
  plain,
  safe,
  section,
  when,
} from "./blocks.js";
import { opening, TITLE_LENGTH } from "./content.js";
import { stallBlocks } from "./remedies.js";
import { awaitedText, tally, voters } from "./tally.js";

export interface CardState {
  run: Run;
  /** The newest version. Absent when a run stalls before it has anything to show. */
  request?: StoredRequest;
  pages: KnownBlock[][];
  /** Whether all of this version has been posted. Buttons appear only then. */
  begun: boolean;
  /** Whom an open request waits for, stand-ins included. Unset: any full member. */
  awaited?: string[];
  /** A run's newest card also reports on the run. */
  reportsRun: boolean;
  label?: string;
}

export function card(state: CardState): Message {
  const { run, request, pages, label } = state;
  const title = request?.view.title || run.title || run.workflow;
  const facts = [
    `Requested by ${mention(run.requester)}`,
    request?.terms.kind === "review" && `Version ${request.version}`,
    request?.view.destination && `Goes to ${channelLink(request.view.destination)}`,
    `${run.workflow} \`${run.id}\``,
  ];
  const content = pages.length > 1 && request ? tooLong(request, pages.length) : (pages[0] ?? []);
  const waiting = request?.status === "open" ? ` Waiting for ${awaitedText(run, request, state.awaited)}.` : "";
  return {
    text: `${safe(title)}.${waiting}`,
    blocks: [
      { type: "header", text: plain(title, TITLE_LENGTH) },
      context(facts.filter(Boolean).join("  ·  ")),
      ...(request ? [...content, { type: "divider" as const }, ...standing(state, request)] : []),
      ...(state.reportsRun ? report(state) : []),
      ...(label ? [context(label)] : []),
    ],
  };
}

function tooLong({ view, version }: StoredRequest, parts: number): KnownBlock[] {
  const notice = `:thread: *This is only the beginning.* All of version ${version} is in the thread, in ${parts} parts.`;
  return [...opening(view.body), section(notice)];
}

function standing(state: CardState, request: StoredRequest): KnownBlock[] {
  const rejection = state.run.status === "rejected" ? heldRejection(request.held) : undefined;
  const { version } = request;
  const { answer, status } =
    rejection && state.reportsRun ? { answer: rejection, status: "rejected" as const } : request;
  if (status === "open")
    return state.begun ? waysToAnswer(state, request) : [context(`Version ${version} is being posted to the thread…`)];
  if (status === "expired") {
    const awaited = request.terms.kind === "question" ? "answered" : "approved";
    return [section(`:hourglass: *Expired* ${when(request.expiresAt ?? 0)}. It was not ${awaited}.`)];
  }
  if (status === "withdrawn" || !answer) return [section(":no_entry_sign: *Withdrawn.* It needs no answer any more.")];
  const by = `by ${mention(answer.by)}, ${when(answer.at)}`;
  switch (status) {
    case "approved":
      if (request.askOf) return [section(`:white_check_mark: *Sent for review*, ${when(answer.at)}`)];
      return [section(`:white_check_mark: *Approved* by ${voters(request.votes)}, ${when(answer.at)}`)];
    case "answered":
      if (request.terms.kind === "question" && JSON.stringify(answer.value) === "{}") {
        return [section(`:white_check_mark: *${safe(request.terms.button ?? "Answer")}*: done ${by}`)];
      }
      return [
        section(`:white_check_mark: *Answered* ${by}`),
        ...excerpt(typeof answer.value === "string" ? answer.value : JSON.stringify(answer.value), 900),
      ];
    case "rejected":
      return [section(`:x: *${refusalOf(request).done}* ${by}`), ...excerpt(answer.feedback, 900)];
    case "edited":
      return [section(`:pencil2: *Edited* ${by}`)];
    case "revised":
      return [
        section(`:pencil2: *Changes requested* ${by}`),
        ...excerpt(answer.feedback, 900),
        ...(hasEnded(state.run.status)
          ? []
          : [context(`Version ${version + 1} is being written.${heldNotice(request.held)}`)]),
      ];
  }
}

/** The card reports a refusal in the word that its button had. */
function refusalOf({ terms, askOf }: StoredRequest): { button: string; done: string } {
  if (terms.kind === "question") return { button: "Decline", done: "Declined" };
  return askOf ? { button: "Discard", done: "Discarded" } : { button: "Reject", done: "Rejected" };
}

function heldNotice(held: StoredRequest["held"]): string {
  const rejection = heldRejection(held);
  if (rejection) return ` ${mention(rejection.by)} has rejected it meanwhile, which will be applied.`;
  return held.length > 0
    ? ` Further feedback from ${mentions([...new Set(held.map(({ by }) => by))])} will be applied next.`
    : "";
}

function waysToAnswer({ run, awaited }: CardState, request: StoredRequest): KnownBlock[] {
  const { id, terms, policy, expiresAt } = request;
  const reject = button("reject", refusalOf(request).button, id, {
    style: "danger",
  });
  const expiry = expiresAt === undefined ? "" : ` It expires ${when(expiresAt)}.`;
  if (terms.kind === "question") {
    return [
      section(`*Who may answer:* ${awaitedText(run, request, awaited)}.${expiry}`),
      actions(button("answer", terms.button ?? "Answer", id, { style: "primary" }), reject),
    ];
  }
  const replies = terms.revisable ? "`approve`, `reject: why`, or what to change" : "`approve` or `reject: why`";
  // Where anyone may approve, or nobody may stand in, there is nothing to hand over.
  const transferable = !request.askOf && awaited !== undefined && policy.standIns?.length !== 0;
  const buttons = [
    button("approve", request.askOf ? "Send for review" : "Approve", id, { style: "primary" }),
    terms.revisable && button("revise", "Revise", id),
    terms.editable !== undefined && button("edit", "Edit", id),
    terms.rerun !== undefined && button("rerun", terms.rerun.label, id),
    reject,
    transferable && button("hand-over", "Hand over", id),
  ];
  return [
    section(
      request.askOf ? "*Only you can see this.* Polish it, then send it for review." : tally(run, request, awaited),
    ),
    actions(...buttons.filter((each) => each !== false)),
    context(`Or reply in the thread: ${replies}. Start with \`//\` or a mention to just discuss.${expiry}`),
  ];
}

function report({ run, request }: CardState): KnownBlock[] {
  if (run.stall) return stallBlocks(run);
  if (run.activity) return [context(`:hourglass_flowing_sand: ${safe(run.activity)}`)];
  if (run.origin?.resumedAs) return [context(`It goes on as \`${run.origin.resumedAs}\`, on a new card.`)];
  if (run.status === "cancelled") return [context(`The run was cancelled, ${when(run.since)}.`)];
  if (run.status === "expired" && request?.status === "revised")
    return [section(`:hourglass: *Expired* ${when(run.since)}. No new version came.`)];
  return request ? [] : [context(hasEnded(run.status) ? `The run is ${run.status}.` : "Working on it…")];
}
