import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseRequestId } from "../review/request.js";
import { Engine } from "../runtime/engine.js";
import {
  BuiltWorkflow,
  checkSettingsApply,
  ENGINE_OPTIONS,
  type Publisher,
  type RuntimeOptions,
} from "../runtime/options.js";
import type { RunView } from "../runtime/reports/views.js";
import { Runtime } from "../runtime/runtime.js";
import type { RunResult, Workflow } from "../runtime/workflow.js";
import { openSqlite } from "../store/sqlite/index.js";
import { checkArgument, checkOptions, Text } from "../workflow/arguments.js";
import type { Publication } from "../workflow/context.js";
import { type Duration, milliseconds } from "../workflow/duration.js";
import { CountersignError } from "../workflow/errors.js";
import { type FakeClock, fakeClock } from "./fake-clock.js";

/** The runtime looks for what has fallen due once a second. */
const LEAST_ADVANCE = 1000;

type TestOptions = Omit<RuntimeOptions, "database" | "workflows" | "publisher" | "clock"> & {
  clock?: FakeClock;
};

/** Each method resolves with the run once it waits, stalls or ends. */
export interface WorkflowTest<In, Out> {
  /** The runtime as of the last restart. */
  readonly runtime: Runtime;
  /** What `ctx.publish` has posted. */
  readonly published: Publication[];
  /** Starts a run, by default as "requester". */
  start(input: In, options?: { by?: string }): Promise<RunView<Out>>;
  /** Answers a request, by default as "reviewer". Throws if the answer does not count. */
  respond(...answer: Parameters<RunResult<Out>["respond"]>): Promise<RunView<Out>>;
  /** Moves the clock on, by a second at least, and lets retries and deadlines that fall due happen. */
  advance(runId: string, time: Duration): Promise<RunView<Out>>;
  /** Stops as a crash would, and opens the database again, with new code if given. */
  restart(deployed?: Pick<Workflow, "graph">): Promise<void>;
  /** Stops, and deletes the database. */
  close(): Promise<void>;
}

/** A real runtime on a temporary database, with a fake clock and a publisher that only records. */
export async function testWorkflow<In, Out>(
  workflow: Workflow<In, Out>,
  given: TestOptions = {},
): Promise<WorkflowTest<In, Out>> {
  checkArgument("testWorkflow()", "workflow", workflow, BuiltWorkflow);
  const { publisher: _recorded, ...schemas } = ENGINE_OPTIONS;
  checkOptions("testWorkflow()", given, schemas);
  checkSettingsApply(given.settings, [workflow]);
  const { clock = fakeClock(), ...options } = given;
  const folder = mkdtempSync(join(tmpdir(), "countersign-test-"));
  const published: Publication[] = [];
  const publisher = recordingTo(published);
  let engine: Engine;
  let runtime: Runtime;

  async function open({ graph }: Pick<Workflow, "graph">): Promise<void> {
    const db = openSqlite(join(folder, "runs.db"), "driver");
    engine = new Engine(db, { ...options, clock, publisher, workflows: [{ graph }] });
    runtime = new Runtime(engine);
    await engine.drive();
  }

  let code: Pick<Workflow, "graph"> = workflow;
  await open(code);
  const settled = (id: string): Promise<RunView<Out>> => runtime.settled(id) as Promise<RunView<Out>>;

  return {
    get runtime() {
      return runtime;
    },
    published,
    async start(input, options = {}) {
      checkOptions("start()", options, { by: Text.optional() });
      return settled((await runtime.start(workflow.name, input, { by: options.by ?? "requester" })).id);
    },
    async respond(requestId, response) {
      const result = await runtime.respond(requestId, { ...response, by: response.by ?? "reviewer" });
      if (!result.accepted) throw new CountersignError(result.reason, result.message);
      return settled(parseRequestId(requestId)?.runId as string);
    },
    async advance(runId, time) {
      clock.advance(Math.max(milliseconds(time), LEAST_ADVANCE));
      await engine.idle();
      return settled(runId);
    },
    async restart(deployed = code) {
      await runtime.close({ grace: 0 });
      code = deployed;
      await open(code);
    },
    async close() {
      await runtime.close({ grace: 0 });
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function recordingTo(published: Publication[]): Publisher {
  const numbers = new Map<string, number>();
  return {
    async publish(_run, key, publication) {
      if (!numbers.has(key)) numbers.set(key, published.push(publication));
      return { channel: publication.channel, id: String(numbers.get(key)) };
    },
  };
}
