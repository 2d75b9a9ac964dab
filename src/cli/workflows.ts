import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { offersOf } from "../runtime/subcommands.js";
import type { Installed } from "../slack/commands.js";
import { CountersignError } from "../workflow/errors.js";
import { suggest } from "../workflow/near-miss.js";
import type { Config } from "./config.js";
import { PACKAGE_ROOT } from "./package.js";
import { listing } from "./subcommands/usage.js";
import { loadWorkflowFiles, WORKFLOWS_FOLDER, workflowFiles } from "./workflow-files.js";

/** By name, which is also the name of each one's folder. */
const BUNDLED: Record<string, () => Promise<{ default: Installed }>> = {
  draft: () => import("../../workflows/draft/index.js"),
  refund: () => import("../../workflows/refund/index.js"),
  research: () => import("../../workflows/research/index.js"),
  brief: () => import("../../workflows/brief/index.js"),
  approval: () => import("../../workflows/approval/index.js"),
};

/** The workflows that are switched on: the bundled ones, unless the folder replaces them, and the folder's own. */
export async function loadWorkflows(cwd: string, config: Config): Promise<Installed[]> {
  const own = await loadWorkflowFiles(
    cwd,
    workflowFiles(cwd).filter((file) => !isAlreadyCompiled(file)),
  );
  const ownNames = own.map(({ graph }) => graph.name);
  config.checkWorkflowNames([...new Set([...Object.keys(BUNDLED), ...ownNames])]);
  const wanted = Object.entries(BUNDLED).filter(([name]) => config.isEnabled(name) && !ownNames.includes(name));
  const bundled = await Promise.all(wanted.map(async ([, load]) => (await load()).default));
  const workflows = [...bundled, ...own.filter(({ graph }) => config.isEnabled(graph.name))];
  for (const { graph } of workflows) config.checkOwnSettings(graph);
  return workflows;
}

export async function bundledListing(): Promise<string> {
  const modules = await Promise.all(Object.values(BUNDLED).map((load) => load()));
  return listing(modules.flatMap((each) => offersOf(each.default)));
}

export function workflowNamed(name: string, workflows: Installed[], config: Config): Installed {
  const names = workflows.map(({ graph }) => graph.name);
  const found = workflows[names.indexOf(name)];
  if (found) return found;
  const message = config.isEnabled(name)
    ? `There is no workflow named "${name}". ${suggest(name, names)} One of your own must be the default export of a file in ${WORKFLOWS_FOLDER}/, under the folder that you run this in.`
    : `"${name}" is switched off. Remove workflows.${name}.enabled from the configuration.`;
  throw new CountersignError("unknown-workflow", message);
}

/** In Countersign's own checkout, a bundled workflow is read from its source only if that was edited after the build. */
function isAlreadyCompiled(file: string): boolean {
  const [folder, name] = [dirname(file), basename(dirname(file))];
  if (!Object.hasOwn(BUNDLED, name) || realpathSync(folder) !== join(PACKAGE_ROOT, WORKFLOWS_FOLDER, name))
    return false;
  const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const builtAt = changedAt(join(PACKAGE_ROOT, "dist", WORKFLOWS_FOLDER, name, "index.js"));
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).every(
    (each) => changedAt(join(folder, each)) <= builtAt,
  );
}
