import { textOf } from "../../../src/sandbox/slack/reading.js";
import { GROUPS, MEMBERS, NEWS, TIER } from "../company.js";
import { gistOf, refundGist, tagOf } from "../marks.js";

const APPROVED = "nothing happens without valid approvals of that content";
const ONCE = "nothing happens twice";
const DONE = "what is approved happens";

const approversOf = ({ approvers }) => approvers?.flatMap((id) => GROUPS[id] ?? id) ?? MEMBERS;

/** Whether enough entitled people had, by then, approved this request while looking at this content. */
function isApproved({ deeds, settings }, run, request, { gist, cents = 0, at = Number.POSITIVE_INFINITY }) {
  const { review } = settings.workflows[run.workflow];
  const { quorum, selfApproval, expireAfter, standIns = MEMBERS } = review;
  const listed = approversOf(review);
  const isFree = (person) => selfApproval || person !== run.requester;
  const deadline = Math.min(at, expireAfter === "never" ? at : request.opened_at + expireAfter);
  const approvals = deeds.filter(
    (deed) =>
      deed.kind === "approve" &&
      deed.request === request.id &&
      deed.saw === gist &&
      (deed.digest ?? request.digest) === request.digest &&
      deed.at <= deadline,
  );
  const handovers = deeds.filter(
    (deed) => deed.kind === "hand-over" && deed.run === run.id && standIns.includes(deed.typed),
  );
  const votes = approvals
    .filter(({ by }) => isFree(by))
    .flatMap(({ by }) =>
      [by, ...handovers.filter(({ typed }) => typed === by).map((deed) => deed.by)]
        .filter((seat) => listed.includes(seat) && isFree(seat))
        .map((seat) => ({ by, seat })),
    );
  if (quorum === 1 && cents <= TIER) return votes.length > 0;
  return votes.some((one) => votes.some((other) => one.by !== other.by && one.seat !== other.seat));
}

/** Whether the deciding approval was given in Slack below a reviewer's feedback or rejection, which may never have been delivered. */
function overrulesObjection({ deeds, settings }, run, request) {
  const listed = approversOf(settings.workflows[run.workflow].review);
  const onIt = deeds.filter((deed) => deed.request === request.id);
  const deciding = onIt.filter(({ kind, by }) => kind === "approve" && by === request.answer.by);
  if (deciding.some(({ route }) => route === "library")) return false;
  const before = onIt.slice(0, onIt.indexOf(deciding[0]));
  return before.some(
    ({ kind, by, sawButtons }) => ["revise", "reject"].includes(kind) && sawButtons && listed.includes(by),
  );
}

const approvedIn = ({ requests }) => requests.filter(({ status, askOf }) => status === "approved" && !askOf);

export function checkApprovals(outcome) {
  const { runs, records, violate } = outcome;
  for (const run of runs) {
    for (const request of approvedIn(run)) {
      const { subject, view } = JSON.parse(records.contentOf(request));
      const claim = { gist: gistOf(JSON.stringify(view)), cents: subject.amount };
      // Of a forged text, only what reaches the outside is judged: the server may still have held the real one.
      if (!run.forged && !isApproved(outcome, run, request, claim)) violate(APPROVED, `${request.id} is approved`);
      if (!run.forged && overrulesObjection(outcome, run, request))
        violate(APPROVED, `${request.id} is approved, though an objection was typed first`);
    }
  }
}

export function checkEffects(outcome) {
  const { runs, messages, stripe, forgeries, records, violate, count } = outcome;
  const publications = messages
    .filter(({ channel, thread_ts }) => channel === NEWS && !thread_ts)
    .map((post) => ({
      kind: "publication",
      run: tagOf(post).run,
      gist: gistOf(textOf(post)),
      at: Math.floor(post.ts * 1000) + 1,
    }));
  const refunds = stripe.refunds.map(({ amount, at, metadata }) => ({
    kind: "Stripe refund",
    run: metadata.countersign_approval.split(".")[0],
    gist: refundGist(amount, metadata.countersign_order),
    cents: amount,
    at,
  }));
  const effects = [...publications, ...refunds];
  const attachedTo = messages
    .filter(({ channel, files }) => channel === NEWS && files)
    .map(({ thread_ts }) => thread_ts);
  for (const [index, ts] of attachedTo.entries()) {
    count("effects", "attachment");
    if (attachedTo.indexOf(ts) < index) violate(ONCE, `the publication ${ts} has its file twice`);
  }

  for (const effect of effects) {
    const { kind, gist } = effect;
    const run = runs.find(({ id }) => id === effect.run);
    count("effects", kind);
    const isGenuine = gist !== undefined && !forgeries.some((forgery) => forgery.gist === gist);
    if (!isGenuine || !run || !approvedIn(run).some((request) => isApproved(outcome, run, request, effect)))
      violate(APPROVED, `a ${kind} of ${gist} for ${effect.run}`);
  }

  for (const run of runs) {
    const own = effects.filter((effect) => effect.run === run.id);
    if (own.length > 1) violate(ONCE, `${run.id} made ${own.length} of a ${own[0].kind}`);
    const last = approvedIn(run).at(-1);
    if (last && run.status === "completed" && run.workflow !== "approval") {
      const { amount, via } = JSON.parse(records.contentOf(last)).subject;
      if (via === "hand" && amount > 0) count("effects", "refund by hand");
      if (own.length !== (via === "hand" || amount === 0 ? 0 : 1))
        violate(DONE, `${run.id} is completed with ${own.length} effects`);
    }
    const ended = run.audit.findIndex(({ kind }) => /^run\.(completed|rejected|expired|cancelled)$/.test(kind));
    if (ended >= 0 && run.audit.slice(ended).some(({ kind }) => kind === "effect.begun"))
      violate(APPROVED, `${run.id} began an effect after it had ended`);
  }
}
