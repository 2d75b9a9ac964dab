import { z } from "zod";
import { describeSteps } from "../../runtime/reports/steps.js";
import { iso } from "../../runtime/reports/views.js";
import { allRequests, findRequest, withContent } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import type { View } from "../../workflow/request.js";
import { visibleRun } from "../api/caller.js";
import { ById, type Endpoint, endpoint } from "../api/endpoint.js";
import { Problem } from "../api/problem.js";
import type { StepPage, Version } from "./protocol.js";

/** Keeps one answer, and the time for which reading it holds up the server, short. */
const CHECKPOINTS_PER_PAGE = 50;

const ON_A_RUN = { method: "get", scope: "runs", params: ById } as const;

export const INSIGHT_ENDPOINTS: readonly Endpoint[] = [
  endpoint({
    ...ON_A_RUN,
    name: "listSteps",
    summary: "List the steps that finished after a checkpoint, then those that have not",
    path: "/runs/:id/steps",
    query: z.strictObject({ after: z.coerce.number().int().min(0).default(0) }),
    result: z.custom<StepPage>(),
    async handle({ api: { engine }, caller, params, query }) {
      const run = await visibleRun(engine.db, caller, params.id);
      const after = Math.min(query.after, run.step);
      const until = Math.min(after + CHECKPOINTS_PER_PAGE, run.step);
      const steps = await describeSteps(runStore(engine.db, run.id), run, after, until);
      return { steps, until, isLast: until === run.step };
    },
  }),
  endpoint({
    ...ON_A_RUN,
    name: "listVersions",
    summary: "List all that a run has put before people, without the content",
    path: "/runs/:id/versions",
    result: z.custom<Version[]>(),
    async handle({ api: { engine, cardUrl }, caller, params }) {
      const { id } = await visibleRun(engine.db, caller, params.id);
      const requests = await allRequests(runStore(engine.db, id));
      const urls = new Map<number, string | undefined>();
      for (const { card } of requests) if (!urls.has(card)) urls.set(card, await cardUrl?.(id, card));
      return requests.map(({ ordinal, card, version, task, status, digest, openedAt, votes, answer }) => ({
        ordinal,
        card,
        version,
        task,
        status,
        digest,
        openedAt: iso(openedAt),
        approvedBy: votes.map(({ by }) => by),
        answer: answer && { by: answer.by, feedback: answer.feedback },
        url: urls.get(card),
      }));
    },
  }),
  endpoint({
    ...ON_A_RUN,
    name: "getVersion",
    summary: "Read what one version showed",
    path: "/runs/:id/versions/:ordinal",
    params: ById.extend({ ordinal: z.coerce.number().int() }),
    result: z.custom<View>(),
    async handle({ api: { engine }, caller, params: { id, ordinal } }) {
      const store = runStore(engine.db, (await visibleRun(engine.db, caller, id)).id);
      const head = await findRequest(store, ordinal);
      if (!head) throw new Problem(404, "unknown-request", `This run has no request ${ordinal}.`);
      return (await withContent(store, head)).view;
    },
  }),
];
