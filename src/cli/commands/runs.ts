import { RUN_STATUSES, type RunStatus } from "../../store/runs.js";
import { CountersignError } from "../../workflow/errors.js";
import { suggest } from "../../workflow/near-miss.js";
import { actionIn, FLAG, misuse, readArguments, TEXT, wholeNumber } from "../arguments.js";
import { forgetAs } from "../audit/forget.js";
import { checkpointList, runList, runReport, stalledList } from "../runs/reports.js";
import { operator, visit } from "../runs/visit.js";
import { type Command, print, printJson, type Shell } from "../shell.js";

/** What an action has to say, to programs and to people. */
type Action = (args: string[], shell: Shell) => Promise<{ value: unknown; text: string }>;

const COMMON = { json: FLAG, sandbox: FLAG };

const list: Action = async (args, shell) => {
  const options = readArguments(args, {
    ...COMMON,
    stalled: FLAG,
    status: TEXT,
    limit: { type: "string", default: "50" },
  });
  const limit = wholeNumber("--limit", options.limit, 1);
  const status = options.status === undefined ? undefined : statusNamed(options.status);
  if (options.stalled && status) throw misuse("Choose either --stalled or --status.");
  return visit(shell, options, async (runtime) => {
    if (!options.stalled) {
      const value = await runtime.listRuns({ status, limit, newestFirst: true });
      return { value, text: runList(value) };
    }
    const { loadConfig } = await import("../config.js");
    const value = await runtime.listStalled({ after: loadConfig(shell).settings.stalledAfter, limit });
    return { value, text: stalledList(value) };
  });
};

const show: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, COMMON, ["id"]);
  return visit(shell, options, async (runtime) => {
    const [run, audit] = [await runtime.getRun(id), await runtime.audit(id)];
    return { value: { ...run, audit }, text: runReport(run, audit) };
  });
};

const checkpoints: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, COMMON, ["id"]);
  return visit(shell, options, async (runtime) => {
    const value = await runtime.checkpoints(id);
    return { value, text: checkpointList(value) };
  });
};

const retry: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, { ...COMMON, "repeat-effect": FLAG }, ["id"]);
  return visit(shell, options, async (runtime) => {
    const { stall } = await runtime.getRun(id);
    const repeatEffect = options["repeat-effect"];
    await runtime.retry(id, { by: operator(shell), repeatEffect });
    const caution = " Its effect is not repeated. If you have checked that it did not happen, add --repeat-effect.";
    return { value: { id }, text: `The server will try ${id} again.${stall?.effect && !repeatEffect ? caution : ""}` };
  });
};

const cancel: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, COMMON, ["id"]);
  return visit(shell, options, async (runtime) => {
    await runtime.cancel(id, { by: operator(shell) });
    return { value: { id }, text: `${id} is cancelled.` };
  });
};

const release: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, COMMON, ["id"]);
  return visit(shell, options, async (runtime) => {
    await runtime.release(id, { by: operator(shell) });
    return { value: { id }, text: `${id} goes on from where the backup has it.` };
  });
};

const resume: Action = (args, shell) => {
  const { id, ...options } = readArguments(args, { ...COMMON, from: TEXT, "repeat-effects": FLAG }, ["id"]);
  if (options.from === undefined) throw misuse(`--from is missing: "runs checkpoints ${id}" lists the steps.`);
  const from = wholeNumber("--from", options.from, 0);
  return visit(shell, options, async (runtime) => {
    const repeatEffects = options["repeat-effects"];
    const value = await runtime.resume(id, { by: operator(shell), from, repeatEffects }).catch((error) => {
      if (error?.code !== "would-repeat") throw error;
      throw new CountersignError(error.code, `${error.message} To confirm it, add --repeat-effects.`);
    });
    return { value, text: `${id} goes on as ${value.id}.` };
  });
};

const forget: Action = (args, shell) => forgetAs(operator(shell), args, shell);

const ACTIONS = new Map(Object.entries({ list, show, checkpoints, retry, cancel, release, resume, forget }));

export const runs: Command = async (words, shell) => {
  const [action, args] = actionIn("runs", ACTIONS, words);
  const { value, text } = await action(args, shell);
  if (args.includes("--json")) printJson(shell.stdout, value);
  else print(shell.stdout, text);
  return 0;
};

function statusNamed(name: string): RunStatus {
  const status = RUN_STATUSES.find((each) => each === name);
  if (!status) throw misuse(`There is no status "${name}". ${suggest(name, RUN_STATUSES)}`);
  return status;
}
