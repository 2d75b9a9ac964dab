import type { RunStore } from "../../store/run-store.js";
import type { RunInfo } from "../../workflow/context.js";
import type { Office } from "../../workflow/office.js";
import type { Core } from "../core.js";
import type { Meter } from "../limits/meter.js";
import type { Notebook, TaskNotes } from "./notebook.js";
import type { StepTimer } from "./step-timer.js";

/** Where a superstep runs: in the run's own graph, or in one that a step has nested inside it. */
export interface Scope {
  /** The checkpoint that the superstep starts from. */
  step: number;
  core: Core;
  run: RunInfo;
  /** Whether the run is shown in a channel. */
  shown: boolean;
  /** Shows what a step is doing, if it is still at it after a while. Returns the way to call that off. */
  showActivity(text: string): () => void;
  office: Office;
  store: RunStore;
  notebook: Notebook;
  meter: Meter;
  /** Aborts when the run is cancelled or the grace period is over. */
  signal: AbortSignal;
  /** Aborts as soon as the runtime starts to close. */
  closing: AbortSignal;
  /** For a nested graph: lets the step that runs it record that an effect is about to begin. */
  beforeEffect?(): Promise<void>;
  /** For a nested graph: the notes of the run's own step, which logs the model calls made inside it. */
  outermost?: TaskNotes;
  /** For a nested graph: the timeout of the step that runs it. */
  outerTimer?: StepTimer;
  /** For a nested graph: how many graphs are around it. */
  depth?: number;
  /** Leads the paths of a nested graph's tasks. */
  prefix: string;
}
