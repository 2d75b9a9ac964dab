import { lastMark, setMark } from "../../store/marks.js";
import { milliseconds } from "../../workflow/duration.js";
import { messageOf } from "../../workflow/errors.js";
import type { PeriodicOffice } from "../../workflow/office.js";
import { WORKSPACE } from "../audit/index.js";
import type { Change } from "../change.js";
import { draftRun } from "../control.js";
import type { Core } from "../core.js";
import { officeFor } from "../office.js";
import { faultNotice, tellNotice } from "./notices.js";

/** Runs each workflow's periodic work if it is due. The time of its last turn is stored, so restarts do not add turns. */
export async function runPeriodicWork(core: Core): Promise<void> {
  const { db, clock, log, outbox } = core;
  for (const { name, periodic } of core.graphs.values()) {
    if (!periodic) continue;
    const mark = `periodic ${name}`;
    if (Math.abs(clock.now() - ((await lastMark(db, mark)) ?? 0)) < milliseconds(periodic.every)) continue;
    // First, or work that brings the process down would do so again at every start.
    await db.commit([setMark(mark, clock.now())]);
    const failure = await periodic.run(periodicOffice(core, name)).then(
      () => undefined,
      (error) => ({ cause: mark, message: `The periodic work of "${name}" failed: ${messageOf(error)}` }),
    );
    if (!failure) continue;
    log.warn({ workflow: name }, "Periodic work failed; it runs again at its next turn");
    if (outbox.isOpen) await db.commit([outbox.put(faultNotice(WORKSPACE, failure))]);
  }
}

function periodicOffice(core: Core, workflow: string): PeriodicOffice {
  const oncePerKey = (
    runId: string,
    key: string,
    work: (change: Change, mark: string) => void | Promise<void>,
  ): Promise<void> =>
    core.ledger.change(runId, async (change) => {
      const mark = `${runId} ${key}`;
      if ((await lastMark(core.db, mark)) !== undefined) return;
      change.write([setMark(mark, change.now)]);
      await work(change, mark);
    });

  return {
    ...officeFor(core, workflow),
    followUp: (runId, key, input) =>
      oncePerKey(runId, `follow-up ${key}`, async (change) => {
        const { requester: by, origin, title } = change.run;
        const child = await draftRun(core, workflow, input, { by, origin, title, parent: runId, isOwnInput: true });
        change.audit({ kind: "run.followed-up", facts: { child: child.run.id } });
        change.children.push(child);
      }),
    tell: (runId, key, text) =>
      oncePerKey(runId, `tell ${key}`, (change, mark) => {
        change.events.push({ type: "message", text, to: "thread" });
        if (change.run.origin)
          change.write([core.outbox.put(tellNotice(runId, mark, { text, to: "thread" }, core.outbox.nextPosition()))]);
      }),
  };
}
