import type { Change } from "../../runtime/change.js";
import { cancel, retry } from "../../runtime/control.js";
import { release } from "../../runtime/hold.js";
import type { Remedy } from "../../runtime/reports/stalled.js";
import { resume, stepBefore } from "../../runtime/resume.js";
import { saveRequest } from "../../runtime/reviews/requests.js";
import {
  applyPolicy,
  handOver,
  type Intervention,
  nudge,
  reassign,
  steward,
} from "../../runtime/reviews/stewardship.js";
import type { Statement } from "../../store/database.js";
import { firstInLane } from "../../store/mail.js";
import { deletePost, postsOf, savePost } from "../../store/posts.js";
import { eachRun } from "../../store/run-lists.js";
import type { Run } from "../../store/runs.js";
import { CountersignError } from "../../workflow/errors.js";
import type { JsonObject } from "../../workflow/json.js";
import type { Desk } from "../desk.js";
import { postName, threadKind } from "../post-names.js";
import { channelLink, mentions } from "../views/blocks.js";
import { repeatTarget } from "../views/remedies.js";
import { rerunOf } from "./button-modals.js";
import type { IncomingOf } from "./incoming.js";

type Mending = IncomingOf<"order"> & { order: Remedy | "hand-over" | "rerun" };

/** Does what a remedy's button says. `confirm` gives the statements that end the order with a word to its sender. */
export async function mend(
  desk: Desk,
  run: Run,
  { from, order, target, picked = [], filled }: Mending,
  confirm: (words: string) => Statement[],
): Promise<void> {
  const { engine } = desk;
  const by = from.user;
  const change = (words: string, work: (change: Change) => Promise<unknown>): Promise<void> =>
    engine.ledger.change(run.id, async (each) => {
      await work(each);
      each.write(confirm(words));
    });

  switch (order) {
    case "nudge":
      return steward(engine, target, nudge(by), confirm("A reminder is on its way."));
    case "hand-over":
      return steward(engine, target, handOver(by, picked[0] ?? ""), confirm(`Handed to ${mentions(picked)}.`));
    case "reassign":
      return steward(engine, target, reassign(by, picked), confirm(`Reassigned to ${mentions(picked)}.`));
    case "apply-policy":
      return steward(engine, target, applyPolicy(by), confirm("The current policy now holds for it."));
    case "rerun": {
      const from = (await rerunOf(desk, target))?.from ?? "";
      const rerun: Intervention = async (_core, each) => {
        await resume(engine, each, {
          by,
          from: await stepBefore(each, from),
          state: filled as JsonObject,
        });
      };
      return steward(engine, target, rerun, confirm("A new card is on its way."));
    }
    case "cancel":
      return change("The run is cancelled.", (each) => cancel(engine, each, by));
    case "release":
      return change("The run goes on from where the backup has it.", async (each) => release(each, by));
    case "repost":
      return change(`The card goes to ${channelLink(picked[0] ?? "")}.`, (each) =>
        repost(desk, each, by, picked[0] ?? ""),
      );
    case "repeat":
      return change("Trying again.", async (each) => {
        if (target !== repeatTarget(each.run)) {
          throw new CountersignError(
            "not-allowed",
            "That button was for an earlier attempt. Look at the run again first.",
          );
        }
        await retry(each, { by, repeatEffect: true });
      });
    case "retry":
      return change("Trying again.", async (each) => {
        const undelivered = (await firstInLane(engine.db, "outbox", run.id))?.fault;
        if (undelivered) each.audit({ kind: "delivery.retried", actor: by, facts: { cause: undelivered.cause } });
        each.visible = true;
        if (!undelivered || each.run.stall) await retry(each, { by });
      });
    case "retry-all":
      return engine.db.commit(
        confirm(
          `Trying again with ${await retryAll(desk, run, by)} stalled in that way, and with every card that could not be shown.`,
        ),
      );
  }
}

async function retryAll({ engine }: Desk, { stall }: Run, by: string): Promise<string> {
  const alike: string[] = [];
  for await (const run of eachRun(engine.db, { status: "stalled" }))
    if (run.stall?.cause === stall?.cause) alike.push(run.id);
  await Promise.all(alike.map((id) => engine.ledger.change(id, (change) => change.run.stall && retry(change, { by }))));
  await engine.outbox.poll(Number.MAX_SAFE_INTEGER);
  return `${alike.length} ${alike.length === 1 ? "run" : "runs"}`;
}

/** Forgets the cards that could not be drawn, and their threads, so that new ones are posted. */
async function repost({ engine }: Desk, change: Change, by: string, channel: string): Promise<void> {
  const { run } = change;
  change.refuseIfHeld();
  if (!run.origin || !(await firstInLane(engine.db, "outbox", run.id))?.fault) {
    throw new CountersignError("not-allowed", "This run's card is in order, so it needs no reposting.");
  }
  const posts = await postsOf(engine.db, run.id);
  const lost = posts.filter(({ name, digest }) => threadKind(name)?.kind === "card" && digest === "");
  const threads = new Set(lost.map(({ ts }) => ts));
  change.write([...lost, ...posts.filter(({ thread }) => thread && threads.has(thread))].map(deletePost));
  // The old cards may come back into view, and must then point to the new ones.
  change.write(lost.map((post) => savePost({ ...post, name: postName.moved(post.name, post.ts ?? ""), begins: null })));
  run.origin = { ...run.origin, movedTo: channel };
  for (const request of await change.openRequests()) saveRequest(change, { ...request, channel });
  change.audit({ kind: "card.reposted", actor: by, facts: { channel } });
  change.visible = true;
}
