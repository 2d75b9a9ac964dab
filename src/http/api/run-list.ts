import { z } from "zod";
import { listStalled } from "../../runtime/reports/stalled.js";
import { summarise } from "../../runtime/reports/views.js";
import { listRuns } from "../../store/run-lists.js";
import { RUN_STATUSES } from "../../store/runs.js";
import { endpoint } from "./endpoint.js";
import { Problem } from "./problem.js";
import { RunPage } from "./run-schemas.js";

/** The stalled list is in an order of its own, so its cursor counts entries, and has no id. */
const CURSOR = /^(\d{1,15})_([\w-]*)$/;

export const listRunsEndpoint = endpoint({
  name: "listRuns",
  summary: "List runs, the newest first",
  method: "get",
  path: "/runs",
  scope: "runs",
  query: z.strictObject({
    status: z.enum(RUN_STATUSES).optional(),
    workflow: z.string().optional(),
    stalled: z.stringbool().optional().describe("true: those that need attention, faults first and the oldest first."),
    limit: z.coerce.number().int().min(1).max(200).default(50),
    cursor: z.string().regex(CURSOR, "must be the `next` of an earlier page").optional(),
  }),
  result: RunPage,
  async handle({ api: { engine, stalledAfter }, caller, query: { status, workflow, stalled, limit, cursor } }) {
    const filter = { workflow, program: caller.isAdmin ? undefined : caller.id, limit: limit + 1 };
    const [, number = "0", id] = CURSOR.exec(cursor ?? "") ?? [];
    if (stalled) {
      if (status || id)
        throw new Problem(400, "invalid", "The stalled list takes no status, and only its own cursors.");
      const offset = Number(number);
      const found = await listStalled(engine.db, engine.clock.now() - stalledAfter, { ...filter, offset });
      const runs = found.slice(0, limit).map(({ run, ...trouble }) => ({ ...run, trouble }));
      return { runs, next: found.length > limit ? `${offset + limit}_` : undefined };
    }
    const after = id ? { id, since: Number(number) } : undefined;
    const found = await listRuns(engine.db, { ...filter, status, after, newestFirst: true });
    const last = found.length > limit ? found[limit - 1] : undefined;
    return { runs: found.slice(0, limit).map(summarise), next: last && `${last.since}_${last.id}` };
  },
});
