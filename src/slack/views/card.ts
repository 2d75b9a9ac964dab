import type { KnownBlock } from "@slack/web-api";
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
  problem,
  safe,
  section,
  when,
} from "./blocks.js";
import { opening, TITLE_LENGTH } from "./content.js";

export interface CardState {
  run: Run;
  /** The newest version. Absent when a run stalls before it has anything to show. */
  request?: StoredRequest;
  pages: KnownBlock[][];
  /** Whether all of this version has been posted. Buttons appear only then. */
  begun: boolean;
  /** A run's newest card also reports on the run. */
  reportsRun: boolean;
  publishedIn: string[];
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
  const awaited = request?.status === "open" ? ` Waiting for ${awaitedBy(run, request)}.` : "";
  return {
    text: `${safe(title)}.${awaited}`,
    blocks: [
      { type: "header", text: plain(title, TITLE_LENGTH) },
      context(facts.filter(Boolean).join("  ·  ")),
      ...(request ? [...content, { type: "divider" as const }, ...standing(state, request)] : []),
      ...(state.reportsRun ? report(state) : []),
      ...(label ? [context(label)] : []),
    ],
  };
}

export function awaitedBy(run: Run, { terms, policy }: StoredRequest): string {
  if (terms.kind === "question" && terms.askOf === "requester") return mention(run.requester);
  if (!policy.approvers) return policy.selfApproval ? "any full member" : "any full member but the requester";
  return (
    mentions(policy.approvers.filter((id) => policy.selfApproval || id !== run.requester)) ||
    "an approver, but none is left"
  );
}

/** Why the run is stalled, and the button that mends it. */
export function stallBlocks({ id, stall, wakeAt }: Run): KnownBlock[] {
  if (!stall) return [];
  const confirm = {
    title: plain("Do it again?", 100),
    text: plain("Only if you have checked that it did not happen. Otherwise it will happen twice.", 300),
    confirm: plain("It did not happen", 30),
    deny: plain("Back", 30),
  };
  return [
    section(
      `:warning: *Stalled.* ${problem(stall.message)}${wakeAt === undefined ? "" : " It will be tried again by itself."}`,
    ),
    actions(stall.effect ? button("repeat", "Repeat", id, { style: "danger", confirm }) : button("retry", "Retry", id)),
  ];
}

function tooLong({ view, version }: StoredRequest, parts: number): KnownBlock[] {
  const notice = `:thread: *This is only the beginning.* All of version ${version} is in the thread, in ${parts} parts.`;
  return [...opening(view.body), section(notice)];
}

function standing({ run, begun }: CardState, request: StoredRequest): KnownBlock[] {
  const { answer, status, held } = request;
  if (status === "open")
    return begun ? invitation(run, request) : [context(`Version ${request.version} is being posted to the thread…`)];
  if (status === "withdrawn" || !answer) return [section(":no_entry_sign: *Withdrawn.* It needs no answer any more.")];
  const by = `by ${mention(answer.by)}, ${when(answer.at)}`;
  switch (status) {
    case "approved":
      return [section(`:white_check_mark: *Approved* ${by}`)];
    case "answered":
      return [
        section(`:white_check_mark: *Answered* ${by}`),
        ...excerpt(typeof answer.value === "string" ? answer.value : JSON.stringify(answer.value), 900),
      ];
    case "rejected":
      return [section(`:x: *Rejected* ${by}`), ...excerpt(answer.feedback, 900)];
    case "revised":
      return [
        section(`:pencil2: *Changes requested* ${by}`),
        ...excerpt(answer.feedback, 900),
        ...(hasEnded(run.status)
          ? []
          : [context(`Version ${request.version + 1} is being written.${heldNotice(held)}`)]),
      ];
  }
}

function heldNotice(held: StoredRequest["held"]): string {
  const rejection = held.find(({ decision }) => decision === "reject");
  if (rejection) return ` ${mention(rejection.by)} has rejected it meanwhile, which will be applied.`;
  return held.length > 0
    ? ` Further feedback from ${mentions([...new Set(held.map(({ by }) => by))])} will be applied next.`
    : "";
}

function invitation(run: Run, request: StoredRequest): KnownBlock[] {
  const { id, terms } = request;
  const reject = button("reject", terms.kind === "question" ? "Decline" : "Reject", id, { style: "danger" });
  if (terms.kind === "question") {
    return [
      section(`*Who may answer:* ${awaitedBy(run, request)}`),
      actions(button("answer", "Answer", id, { style: "primary" }), reject),
    ];
  }
  const replies = terms.revisable ? "`approve`, `reject: why`, or what to change" : "`approve` or `reject: why`";
  return [
    section(`*Who may approve:* ${awaitedBy(run, request)}`),
    actions(
      button("approve", "Approve", id, { style: "primary" }),
      ...(terms.revisable ? [button("revise", "Revise", id)] : []),
      reject,
    ),
    context(`Or reply in the thread: ${replies}. Start with \`//\` or a mention to just discuss.`),
  ];
}

function report({ run, request, publishedIn }: CardState): KnownBlock[] {
  if (run.stall) return stallBlocks(run);
  if (run.status === "completed" && publishedIn.length > 0)
    return [context(`Published in ${publishedIn.map(channelLink).join(", ")}.`)];
  if (run.status === "cancelled") return [context(`The run was cancelled, ${when(run.since)}.`)];
  return request ? [] : [context(hasEnded(run.status) ? `The run is ${run.status}.` : "The run is going on again…")];
}
