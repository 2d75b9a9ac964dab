import { Engine } from "../../runtime/engine.js";
import type { Publisher } from "../../runtime/options.js";
import type { RunView } from "../../runtime/reports/views.js";
import { Runtime } from "../../runtime/runtime.js";
import { IN_MEMORY, openSqlite } from "../../store/sqlite/index.js";
import { CountersignError } from "../../workflow/errors.js";
import { misuse } from "../arguments.js";
import { loadConfig } from "../config.js";
import { askFor, COLLEAGUE, REQUESTER, REVIEWER } from "../rehearsal/answers.js";
import { readInput } from "../rehearsal/input.js";
import { Stage } from "../rehearsal/stage.js";
import { rehearsalModel } from "../rehearsal-model.js";
import { type Command, print, printJson } from "../shell.js";
import { loadWorkflows, workflowNamed } from "../workflows.js";

const EXIT_REJECTED = 3;
const EXIT_UNANSWERED = 4;

/** All that follows the name is the workflow's input, its `--options` included. Only outputs go to stdout. */
export const run: Command = async ([name, ...words], shell) => {
  if (name === undefined) throw misuse("NAME is missing.");
  const config = loadConfig(shell);
  const workflow = workflowNamed(name, await loadWorkflows(shell.cwd, config), config);
  const input = readInput(workflow.graph, words.join(" "));
  const { model, label, close: closeModel } = await rehearsalModel(shell.env);
  const stage = new Stage(shell, label);
  const configured = config.settings.workflows[name];
  // Whoever is at the keyboard plays every reviewer, so the configured approvers, stages and tiers do not apply.
  const rules = { review: { approvers: [REVIEWER, COLLEAGUE] }, tiers: [] };
  const engine = new Engine(openSqlite(IN_MEMORY, "driver"), {
    workflows: [workflow],
    settings: {
      [name]: { ...configured, ...rules, publish: { channel: configured?.publish?.channel ?? "#rehearsal" } },
    },
    publisher: printingPublisher(stage),
    prices: config.prices,
    limits: config.limits,
    model,
    rehearsal: true,
  });
  const runtime = new Runtime(engine);
  try {
    engine.events.listen(undefined, (event) => event && stage.follow(event));
    await engine.drive({ poll: false });
    stage.say(`Rehearsing ${name}. Nothing is stored, and nothing is posted to Slack.`, ...(label ? [label] : []));
    const { id } = await runtime.start(name, input, { by: REQUESTER });
    const end = await playOut(runtime, id, stage);
    for (const output of end.outputs) {
      if (typeof output === "string") print(shell.stdout, output);
      else printJson(shell.stdout, output);
    }
    return conclude(end, stage);
  } finally {
    stage.close();
    await runtime.close({ grace: 0 });
    await closeModel();
  }
};

/** Until the run ends or stalls, or there are no more answers. */
async function playOut(runtime: Runtime, id: string, stage: Stage): Promise<RunView> {
  for (;;) {
    const view = await runtime.settled(id);
    const request = view.status === "waiting" && view.requests[0];
    const response = request && (await askFor(request, stage));
    if (!request || !response) return view;
    let result = await runtime.respond(request.id, response);
    if (!result.accepted && result.reason === "raised-amount")
      result = await runtime.respond(request.id, { ...response, by: COLLEAGUE });
    if (!result.accepted) stage.say(result.message);
  }
}

function conclude({ status, stall }: RunView, stage: Stage): number {
  if (stall) throw new CountersignError(stall.cause, `The run has stalled. ${stall.message}`);
  if (status === "waiting") {
    stage.say("The input ended before the request was answered, so the run goes no further.");
    return EXIT_UNANSWERED;
  }
  stage.say(`The run is ${status}.`);
  return status === "completed" ? 0 : EXIT_REJECTED;
}

function printingPublisher(stage: Stage): Publisher {
  return {
    async publish(_runId, key, { channel, body, files = [] }) {
      stage.quote(`This would be published in ${channel}:`, body);
      for (const { name } of files) stage.say(`${name} would be attached.`);
      return { channel, id: key };
    },
  };
}
