import { z } from "zod";
import { jsonSchemaOf } from "../../workflow/form.js";
import { visibleRun } from "./caller.js";
import { ById, type Call, type Endpoint, endpoint } from "./endpoint.js";
import { runEventsEndpoint } from "./run-events.js";
import { listRunsEndpoint } from "./run-list.js";
import { Checkpoints, NewRun, RunView, Workflows } from "./run-schemas.js";
import { countStart, KeyHeader, startedRun, startRun } from "./start.js";

/** The id of a run that the caller may see. */
async function own({ api, caller, params }: Call & { params: { id: string } }): Promise<string> {
  return (await visibleRun(api.engine.db, caller, params.id)).id;
}

export async function readRun({ api, caller }: Call, id: string): Promise<RunView> {
  await visibleRun(api.engine.db, caller, id);
  return api.runtime.getRun(id);
}

export function listWorkflows({ api }: Call): z.input<typeof Workflows> {
  const graphs = [...api.engine.graphs.values()];
  return { workflows: graphs.map(({ name, start }) => ({ name, input: jsonSchemaOf(start.input) })) };
}

const ON_A_RUN = { scope: "runs", params: ById } as const;

export const RUN_ENDPOINTS: readonly Endpoint[] = [
  endpoint({
    name: "listWorkflows",
    summary: "List the workflows that can be started",
    method: "get",
    path: "/workflows",
    scope: "runs",
    result: Workflows,
    handle: async (call) => listWorkflows(call),
  }),
  endpoint({
    name: "startRun",
    summary: "Start a run",
    method: "post",
    path: "/runs",
    scope: "runs",
    headers: KeyHeader,
    body: NewRun,
    status: 201,
    result: RunView,
    handle: async (call) => startedRun(call, await startRun(call, call.body, call.headers["idempotency-key"])),
  }),
  listRunsEndpoint,
  endpoint({
    ...ON_A_RUN,
    name: "getRun",
    summary: "Read a run, with its open requests and its outputs",
    method: "get",
    path: "/runs/:id",
    result: RunView,
    handle: (call) => readRun(call, call.params.id),
  }),
  runEventsEndpoint,
  endpoint({
    ...ON_A_RUN,
    name: "cancelRun",
    summary: "Cancel a run, and withdraw its requests",
    method: "post",
    path: "/runs/:id/cancel",
    result: RunView,
    async handle(call) {
      const id = await own(call);
      await call.api.runtime.cancel(id, { by: call.caller.id });
      return call.api.runtime.getRun(id);
    },
  }),
  endpoint({
    ...ON_A_RUN,
    name: "retryRun",
    summary:
      "Try a stalled run again. An effect whose outcome is unknown is not repeated: only a person can allow that",
    method: "post",
    path: "/runs/:id/retry",
    body: z.strictObject({}),
    result: RunView,
    async handle(call) {
      const id = await own(call);
      await call.api.runtime.retry(id, { by: call.caller.id });
      return call.api.runtime.getRun(id);
    },
  }),
  endpoint({
    ...ON_A_RUN,
    name: "listCheckpoints",
    summary: "List a run's checkpoints",
    method: "get",
    path: "/runs/:id/checkpoints",
    result: Checkpoints,
    handle: async (call) => ({ checkpoints: await call.api.runtime.checkpoints(await own(call)) }),
  }),
  endpoint({
    ...ON_A_RUN,
    name: "resumeRun",
    summary: "Start a new run from a checkpoint. It inherits no approval, and the old run is cancelled if still open",
    method: "post",
    path: "/runs/:id/resume",
    body: z.strictObject({
      from: z.int().min(0).describe("The checkpoint's step."),
      repeatEffects: z.boolean().optional().describe("Confirms that effects which the old run began may happen again."),
    }),
    status: 201,
    result: RunView,
    async handle(call) {
      const parent = await own(call);
      countStart(call);
      const { id } = await call.api.runtime.resume(parent, { ...call.body, by: call.caller.id });
      return startedRun(call, id);
    },
  }),
];
