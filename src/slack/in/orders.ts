import { isApprover } from "../../review/policy.js";
import type { Change } from "../../runtime/change.js";
import { cancel, retry } from "../../runtime/control.js";
import { listStalled } from "../../runtime/stalled.js";
import { firstInLane } from "../../store/mail.js";
import { deletePost, postsOf } from "../../store/posts.js";
import { openRequests, withContent } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun, type Run } from "../../store/runs.js";
import { CountersignError, StepError } from "../../workflow/errors.js";
import type { Desk } from "../desk.js";
import { CARD_DELETED } from "../errors.js";
import { reviewChannel } from "../out/mirror.js";
import { note } from "../out/notes.js";
import { threadKind } from "../post-names.js";
import { type Message, problem, safe, say } from "../views/blocks.js";
import { awaitedBy } from "../views/card.js";
import { runReport, STALLED_PER_PAGE, stalledList } from "../views/runs.js";
import type { IncomingOf } from "./incoming.js";
import { finish, type Turn } from "./responses.js";

/** `/countersign stalled`, `show`, `retry` and `cancel`, and the buttons that do the same. */
export async function handleOrder(
  desk: Desk,
  turn: Turn,
  { from, order, run: runId }: IncomingOf<"order">,
): Promise<void> {
  const { engine, people, settings } = desk;
  const answer = (message: Message): Promise<void> => finish(desk, turn, from, message);
  const isAdmin = await people.isAdmin(from.user);

  if (order === "stalled") {
    if (!isAdmin)
      return answer(
        say(
          "Only admins can list stalled runs: the workspace's admins and owners, and those under `admins` in countersign.yml.",
        ),
      );
    return answer(
      stalledList(await listStalled(engine.db, engine.clock.now() - settings.stalledAfter, STALLED_PER_PAGE + 1)),
    );
  }

  const run = await findRun(engine.db, runId);
  const isRequester = run?.requester === from.user;
  if (!run || !(isAdmin || isRequester || (await mayReview(desk, run, from.user)))) {
    return answer(
      say(`There is no run \`${safe(runId, 40)}\` that you started or may review. A run's id is on its card.`),
    );
  }
  if (order === "show") return answer(runReport(run, await awaited(desk, run)));
  if (order === "cancel" && !isAdmin && !isRequester)
    return answer(say("Only its requester or an admin can cancel a run."));
  if (order === "repeat" && !isAdmin)
    return answer(say("Only an admin can repeat an effect that may already have happened."));

  try {
    await engine.ledger.change(run.id, async (change) => {
      if (order === "cancel") await cancel(engine, engine.effects, change, from.user);
      else if (!(await mendDelivery(desk, change, from.user)) || change.run.stall) {
        await retry(change, { by: from.user, repeatEffect: order === "repeat" });
      }
      change.write([turn.done, note(desk, from, say(order === "cancel" ? "The run is cancelled." : "Trying again."))]);
    });
  } catch (error) {
    if (!(error instanceof CountersignError) || error instanceof StepError) throw error;
    await answer(say(problem(error.message)));
  }
}

async function mayReview(desk: Desk, run: Run, user: string): Promise<boolean> {
  const policy = desk.settings.workflows[run.workflow]?.review ?? {};
  if (!isApprover(policy, await desk.people.lookUp(user, policy.approvers ?? []))) return false;
  // "Any full member" means those who can see the card.
  const channel = reviewChannel(desk, run);
  return (
    policy.approvers !== undefined ||
    (channel !== undefined && !channel.startsWith("D") && desk.people.isIn(user, channel))
  );
}

async function awaited({ engine }: Desk, run: Run): Promise<string[]> {
  if (run.status !== "waiting") return [];
  const store = runStore(engine.db, run.id);
  return Promise.all((await openRequests(store)).map(async (head) => awaitedBy(run, await withContent(store, head))));
}

/** If the run's cards could not be shown, tries that again, and replaces deleted ones. Returns whether it had to. */
async function mendDelivery({ engine }: Desk, change: Change, by: string): Promise<boolean> {
  const fault = (await firstInLane(engine.db, "outbox", change.run.id))?.fault;
  if (!fault) return false;
  if (fault.cause === CARD_DELETED) {
    const posts = await postsOf(engine.db, change.run.id);
    const gone = posts.filter(({ name, digest }) => threadKind(name)?.kind === "card" && digest === "");
    const threads = new Set(gone.map(({ ts }) => ts));
    change.write([...gone, ...posts.filter(({ thread }) => thread && threads.has(thread))].map(deletePost));
  }
  change.audit({ kind: "delivery.retried", actor: by, facts: { cause: fault.cause } });
  change.visible = true;
  return true;
}
