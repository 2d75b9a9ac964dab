import { taskKey } from "../../workflow/checkpoint.js";
import { CountersignError } from "../../workflow/errors.js";
import { cleanStrings, digestOf, storable } from "../../workflow/json.js";
import { answer } from "../../workflow/superstep.js";
import { advance } from "../advance.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { cleanerOf } from "./cleaner.js";
import { renewBudget } from "./requests.js";

/** Answers the first question that is put to the caller. What is put to people has a request, and is passed over. */
export async function supply(core: Core, change: Change, given: unknown, by: string): Promise<void> {
  const { run } = change;
  change.refuseIfHeld();
  const checkpoint = await change.checkpoint();
  const forPeople = new Set((await change.openRequests()).map(({ task, name }) => `${task}/${name}`));
  const asked = checkpoint.tasks
    .flatMap((task) => (task.open ?? []).map((name) => ({ task: taskKey(task), name })))
    .find(({ task, name }) => !forPeople.has(`${task}/${name}`));
  if (!asked || (run.status !== "waiting" && run.status !== "running"))
    throw new CountersignError("not-asked", "This run is not waiting for its caller.");

  const value = cleanStrings(storable(given, "The answer"), (await cleanerOf(core, run)) ?? String);
  change.audit({ kind: "caller.answered", actor: by, facts: { step: asked.task, digest: digestOf(value) } });
  renewBudget(change);
  const answered = answer(checkpoint, asked.task, asked.name, { decision: "answer", value, by });
  await advance(core, change, { checkpoint: answered, opened: [], withdrawn: [] }, answered.outputs.length);
}
