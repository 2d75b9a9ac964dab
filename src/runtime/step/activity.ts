import type { Run } from "../../store/runs.js";
import { shortTitle } from "../advance.js";
import type { Core } from "../core.js";

/** Slack allows few updates, so quick work is not worth one. */
const RUN_SLOW_AFTER = 3000;
const STEP_SLOW_AFTER = 1000;

export function showActivity({ clock, ledger }: Core, { id, since, origin }: Run, text: string): () => void {
  if (!origin) return () => {};
  return clock.after(Math.max(since + RUN_SLOW_AFTER - clock.now(), STEP_SLOW_AFTER), () => {
    ledger
      .change(id, (change) => {
        if (change.run.status !== "running") return;
        change.run.activity = shortTitle(text);
        change.visible = true;
      })
      // If the database is failing, the step's own commit will say so.
      .catch(() => {});
  });
}
