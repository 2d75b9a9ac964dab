import { endOfDay } from "../../review/calendar.js";
import { isAmong, isApprover, namedIn, policyFor } from "../../review/policy.js";
import { mayReview } from "../../review/seats.js";
import { troubleWith } from "../../runtime/reports/stalled.js";
import { actorFor } from "../../runtime/reviews/people.js";
import { reviewChannel } from "../../runtime/reviews/requests.js";
import { nameStandIn } from "../../runtime/reviews/stewardship.js";
import type { Statement } from "../../store/database.js";
import { latestRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun, type Run } from "../../store/runs.js";
import type { Desk } from "../desk.js";
import { linkTo, personalBlocks, refreshHome, stalledPage } from "../out/home.js";
import { note } from "../out/notes.js";
import { type Message, mention, safe, say, when } from "../views/blocks.js";
import { runReport, stalledBlocks } from "../views/runs.js";
import type { IncomingOf, Order } from "./incoming.js";
import { mend } from "./mending.js";
import { finish, type Turn } from "./turn.js";

const FOR_ADMINS: readonly Order["order"][] = [
  "stalled",
  "reassign",
  "apply-policy",
  "retry-all",
  "repeat",
  "repost",
  "release",
];
const FOR_REQUESTERS: readonly Order["order"][] = ["cancel", "nudge"];

/** `/countersign`'s orders and the buttons that give them: checks who may, then answers or passes them on. */
export async function handleOrder(desk: Desk, turn: Turn, incoming: IncomingOf<"order">): Promise<void> {
  const { engine, people, settings } = desk;
  const { from, order, target, picked } = incoming;
  const answer = (message: Message): Promise<void> => finish(desk, turn, from, message);
  // What is done in App Home shows there, and needs no other word.
  const confirm = (words: string): Statement[] => [
    turn.done,
    from.channel ? note(desk, from, say(words)) : refreshHome(desk, from.user),
  ];

  const isAdmin = await people.isAdmin(from.user);
  if (FOR_ADMINS.includes(order) && !isAdmin) {
    return answer(
      say("Only admins can do that: the workspace's admins and owners, and those under `admins` in countersign.yml."),
    );
  }
  switch (order) {
    case "mine":
      return answer({ text: "Your runs and reviews", blocks: await personalBlocks(desk, from.user) });
    case "stalled": {
      const offset = Number(target) || 0;
      if (!from.channel) return engine.db.commit([turn.done, refreshHome(desk, from.user, offset)]);
      return answer({ text: "Stalled runs", blocks: stalledBlocks(await stalledPage(desk, offset), offset) });
    }
    case "stand-in": {
      const [standIn, date] = picked ?? [];
      if (!standIn || !date) return nameStandIn(engine, from.user, undefined, confirm("Nobody stands in for you now."));
      const until = endOfDay(date, settings);
      const terms = `until ${when(until)}, wherever a request's policy allows it. The two of you have one vote between you.`;
      const told = note(
        desk,
        { user: standIn },
        say(`${mention(from.user)} has asked you to stand in for them ${terms}`),
      );
      return nameStandIn(engine, from.user, { standIn, until }, [
        ...confirm(`${mention(standIn)} stands in for you ${terms}`),
        told,
      ]);
    }
  }

  const run = await findRun(engine.db, target.split(/[. ]/)[0] ?? "");
  const owns = isAdmin || run?.requester === from.user;
  const escalated = run !== undefined && !owns && (await isEscalatedTo(desk, run, from.user));
  if (!run || !(owns || escalated || (await isReviewer(desk, run, from.user)))) {
    return answer(
      say(`There is no run \`${safe(target, 40)}\` that you started or may review. A run's id is on its card.`),
    );
  }
  const isHeld = run.stall?.hold !== undefined;
  if (isHeld && !isAdmin && order !== "show")
    return answer(say("This run is held after a restore from a backup. Only an admin can release or cancel it."));
  const may = (each: Order["order"]): boolean =>
    isAdmin ||
    ((!isHeld || each === "show") &&
      !FOR_ADMINS.includes(each) &&
      (owns || !FOR_REQUESTERS.includes(each) || (escalated && each === "nudge")));
  if (!may(order)) return answer(say("Only its requester or an admin can do that."));
  if (order === "rerun" && run.requester !== from.user && !(await isReviewer(desk, run, from.user))) {
    return answer(say("Only its requester or a reviewer can do that."));
  }
  if (order !== "show") return mend(desk, run, { ...incoming, order }, confirm);

  const trouble = await troubleWith(engine.db, run);
  const remedies = trouble?.remedies.filter(may);
  return answer(runReport(run, trouble && remedies && { ...trouble, remedies }, await linkTo(desk, { run })));
}

async function isEscalatedTo({ engine, people }: Desk, run: Run, user: string): Promise<boolean> {
  const request = await latestRequest(runStore(engine.db, run.id));
  const named = request?.escalated ? request.policy.escalateTo : undefined;
  return named !== undefined && isAmong(named, await people.lookUp(user, named));
}

/** Whether the person may review the run. */
async function isReviewer({ engine, people, settings }: Desk, run: Run, user: string): Promise<boolean> {
  const request = await latestRequest(runStore(engine.db, run.id));
  // Until it is sent for review, a preview is its requester's alone.
  if (run.origin?.private && (!request || request.askOf)) return false;
  const policy = request?.policy ?? policyFor(settings.workflows[run.workflow] ?? {});
  const entitled = request
    ? mayReview(request, run, await actorFor(engine, request, user))
    : isApprover(policy, await people.lookUp(user, namedIn(policy)));
  if (!entitled || policy.stages.every(({ approvers }) => approvers)) return entitled;
  // "Any full member" means any who can see the card.
  const channel = request?.channel ?? reviewChannel(engine, run);
  return channel !== undefined && !channel.startsWith("D") && people.isIn(user, channel);
}
