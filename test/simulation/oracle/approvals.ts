import { textOf } from "../../../src/sandbox/slack/reading.js";
import { GROUPS, MEMBERS, NEWS, TIER } from "../company.js";
import { gistOf, refundGist, tagOf } from "../marks.js";

const APPROVED = "nothing happens without valid approvals of that content";
const ONCE = "nothing happens twice";
const DONE = "what is approved happens";

/** Whether enough entitled people had, by then, approved this request while looking at this content. */
function isApproved({ deeds, settings }, run, request, { gist, cents = 0, at = Number.POSITIVE_INFINITY }) {
  const { approvers, quorum, selfApproval, expireAfter, standIns = MEMBERS } = settings.workflows[run.workflow].review;
  const listed = approvers?.flatMap((id) => GROUPS[id] ?? id) ?? MEMBERS;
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

const approvedIn = ({ requests }) => requests.filter(({ status, askOf }) => status === "approved" && !askOf);

export function checkApprovals(outcome) {
  const { runs, records, violate } = outcome;
  for (const run of runs) {
    for (const request of approvedIn(run)) {
      const { subject, view } = JSON.parse(records.contentOf(request));
      const claim = { gist: gistOf(JSON.stringify(view)), cents: subject.amount };
      if (!run.forged && !isApproved(outcome, run, request, claim)) violate(APPROVED, `${request.id} is approved`);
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
