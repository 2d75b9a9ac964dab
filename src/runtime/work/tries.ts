import { listEffects } from "../../store/effects.js";
import { deleteNote, findNote, packedNotes, saveNote } from "../../store/notes.js";
import type { RunStore } from "../../store/run-store.js";
import { digestOf } from "../../workflow/json.js";
import type { Change } from "../change.js";
import { isSavedWork } from "../step/notebook.js";

const MOST_IN_VAIN = 4;
/** A step that asks something new each time, such as with the time in its prompt, only seems to get on. */
const MOST_IN_ALL = 20;

/** The note belongs to no task. */
const NOTE = { task: "", name: "progress" };

/** A digest of the run's saved work, and the first try that began with it. */
type Progress = { saved: string; since: number };

/** A try at a superstep that is about to begin. */
export interface Try {
  number: number;
  progress?: Progress;
  /** Set if the superstep has had all its tries. */
  parked?: string;
}

/**
 * A try that saved work is not held against the step, and the count starts again after it.
 * Only a recovery takes stock, so that other steps pay nothing for this. The very first try therefore always counts.
 */
export async function weighTry(store: RunStore, number: number): Promise<Try> {
  if (number === 1) return { number };
  const saved = await savedWork(store);
  const last = number > 2 ? await findNote<Progress>(store, NOTE.task, NOTE.name) : undefined;
  const since = !last ? 1 : last.saved === saved ? last.since : number;
  if (number - since < MOST_IN_VAIN && number <= MOST_IN_ALL) return { number, progress: { saved, since } };
  // Whoever cancels the run must not take it that nothing has happened.
  const begun = (await listEffects(store.db, store.runId)).find(({ status }) => status === "begun");
  const parked =
    `Countersign went down ${number - 1} times while this run was at the same step, so the run is parked. ` +
    (begun ? `The effect ${begun.path} had begun, and may have happened. ` : "") +
    "The log may say why, such as a lack of memory. Mend that, then retry it.";
  return { number, parked };
}

export function countTry(change: Change, { number, progress }: Try): void {
  change.run.tries = number;
  if (progress) change.write(saveNote(change.store, { ...NOTE, value: progress }));
}

/** The superstep is over, or has stopped without a crash. */
export function clearTries(change: Change): void {
  if (change.run.tries > 1) change.write([deleteNote(change.run.id, NOTE.task, NOTE.name)]);
  change.run.tries = 0;
}

async function savedWork({ db, runId }: RunStore): Promise<string> {
  const [notes, effects] = await Promise.all([packedNotes(db, runId), listEffects(db, runId)]);
  return digestOf([
    notes.flatMap(({ task, name, value }) => (isSavedWork(name) ? [task, name, value] : [])),
    effects.flatMap(({ path, status }) => (status === "done" ? path : [])),
  ]);
}
