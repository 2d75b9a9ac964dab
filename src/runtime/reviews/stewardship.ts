import { isAmong, isApprover, mayStandIn, namedIn, policyFor } from "../../review/policy.js";
import { handedOver, reassigned, underCurrentPolicy } from "../../review/progress.js";
import { parseRequestId, type RequestHead } from "../../review/request.js";
import { barFor, stageIndex } from "../../review/seats.js";
import type { Statement } from "../../store/database.js";
import { findRequest } from "../../store/requests.js";
import { deleteStandIn, saveStandIn } from "../../store/stand-ins.js";
import { CountersignError } from "../../workflow/errors.js";
import { auditWorkspace } from "../audit/index.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { tell } from "./deadlines.js";
import { findShortfall, lookUp } from "./people.js";
import { saveOpenRequest, settingsOf } from "./requests.js";
import { latestOn } from "./respond.js";

/** Something done to an open request other than answering it. It throws, with the reason, if it is not allowed. */
export type Intervention = (core: Core, change: Change, request: RequestHead) => Promise<void>;

/** Intervenes in the newest version of a request. */
export function steward(
  core: Core,
  requestId: string,
  intervene: Intervention,
  alongside: Statement[] = [],
): Promise<void> {
  const { runId = "", ordinal = 0 } = parseRequestId(requestId) ?? {};
  return core.ledger.change(runId, async (change) => {
    change.refuseIfHeld();
    const named = await findRequest(change.store, ordinal);
    const request = named && (await latestOn(change, named));
    if (request?.status !== "open")
      throw notAllowed(`That request is not open${request ? `: it was ${request.status}` : ""}.`);
    await intervene(core, change, request);
    change.write(alongside);
  });
}

export function nudge(by: string): Intervention {
  return async (core, change, request) => {
    change.audit({ kind: "request.nudged", actor: by, facts: { request: request.ordinal } });
    tell(core, change, request, "reminder");
  };
}

/** `to` may then answer in the name of `by`. The two have one vote between them. */
export function handOver(by: string, to: string): Intervention {
  return async (core, change, request) => {
    const { run } = change;
    const { policy } = request;
    const [giver, taker] = await Promise.all([lookUp(core, by, namedIn(policy)), lookUp(core, to, namedIn(policy))]);
    if (request.askOf || !isApprover(policy, giver) || barFor(request, run, by)) {
      throw notAllowed("Only an approver who could still approve this can hand it over.");
    }
    if (to === by || !mayStandIn(policy, taker, run.requester)) {
      const who = policy.standIns ? "someone whom the policy lists under standIns" : "another full member";
      throw notAllowed(`This can only be handed to ${who}, and never to its requester.`);
    }
    if (barFor(request, run, to))
      throw notAllowed("That person has approved or changed this already, and cannot approve it for you.");
    change.audit({ kind: "request.handed-over", actor: by, facts: { request: request.ordinal, to } });
    await saveOpenRequest(core, change, handedOver(request, by, to));
  };
}

/** Gives the current stage other approvers. It cannot make an approver of the admin who does it. */
export function reassign(by: string, to: string[]): Intervention {
  return async (core, change, request) => {
    if (request.askOf) throw notAllowed("A question for the requester cannot be reassigned.");
    const { policy } = request;
    const admin = await lookUp(core, by, [...to, ...namedIn(policy)]);
    if (isAmong(to, admin) && !isAmong(policy.stages[stageIndex(request)]?.approvers, admin)) {
      throw notAllowed("Being an admin does not make you an approver: you cannot reassign a request to yourself.");
    }
    const listed = [...namedIn(policy), ...namedIn(policyFor(settingsOf(core, change.run), request.amount))];
    for (const id of to.filter((each) => !listed.includes(each))) {
      const allowed = isAmong(request.amount && listed, await lookUp(core, id, listed));
      if (allowed) continue;
      throw notAllowed(
        request.amount
          ? "Money can only be reassigned to people whom the policy names."
          : "A request can only be reassigned to full members.",
      );
    }
    const next = reassigned(request, [...new Set(to)], by, change.now);
    const shortfall = await findShortfall(core, next, change.run);
    if (shortfall) throw notAllowed(`That would not help. ${shortfall}`);
    change.audit({ kind: "request.reassigned", actor: by, facts: { request: request.ordinal, to } });
    await saveOpenRequest(core, change, { ...next, unchecked: undefined, blocked: undefined });
  };
}

export function applyPolicy(by: string): Intervention {
  return async (core, change, request) => {
    if (request.askOf) throw notAllowed("This is for its requester alone, so no policy applies to it.");
    const next = underCurrentPolicy(request, settingsOf(core, change.run), by, change.now);
    const blocked = await findShortfall(core, next, change.run);
    change.audit({
      kind: "request.policy-applied",
      actor: by,
      facts: { request: request.ordinal, policy: next.policy },
    });
    await saveOpenRequest(core, change, { ...next, unchecked: undefined, blocked });
  };
}

/** Lets `standIn` answer in `principal`'s name until a time, wherever a request's policy allows it. With none, ends that. */
export async function nameStandIn(
  core: Core,
  principal: string,
  named?: { standIn: string; until: number },
  alongside: Statement[] = [],
): Promise<void> {
  const now = core.clock.now();
  if (!named)
    return auditWorkspace(core.db, now, { kind: "stand-in.ended", actor: principal }, [
      deleteStandIn(principal),
      ...alongside,
    ]);
  const { standIn, until } = named;
  if (!(until > now)) throw notAllowed("That date has passed.");
  if (standIn === principal || (await lookUp(core, standIn, [])).standing !== "member")
    throw notAllowed("A stand-in must be another full member.");
  const event = { kind: "stand-in.named", actor: principal, facts: { standIn, until: new Date(until).toISOString() } };
  return auditWorkspace(core.db, now, event, [saveStandIn({ principal, standIn, endsAt: until }), ...alongside]);
}

function notAllowed(message: string): CountersignError {
  return new CountersignError("not-allowed", message);
}
