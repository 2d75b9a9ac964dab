import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Jiti, ModuleCache } from "jiti";
import { WorkflowBuilder } from "../runtime/workflow.js";
import type { Installed } from "../slack/commands.js";
import { CountersignError, messageOf } from "../workflow/errors.js";

export const WORKFLOWS_FOLDER = "workflows";

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];
const NOT_A_WORKFLOW = /^[._]|^node_modules$|\.(?:test|spec|d)\.m?[jt]s$/;

/** The files that may each hold a workflow: those in the folder, and the index of each folder in it. */
export function workflowFiles(cwd: string): string[] {
  const folder = join(cwd, WORKFLOWS_FOLDER);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(folder).filter((name) => !NOT_A_WORKFLOW.test(name));
  return names.sort().flatMap((name) => {
    const path = join(folder, name);
    if (EXTENSIONS.some((extension) => name.endsWith(extension))) return [path];
    return EXTENSIONS.map((extension) => join(path, `index${extension}`)).find(existsSync) ?? [];
  });
}

/** Reads the files afresh, with no build step. One without a default export is a helper, and is left out. */
export async function loadWorkflowFiles(cwd: string, files: string[]): Promise<Installed[]> {
  if (files.length === 0) return [];
  const loader = await createLoader(cwd);
  // Shared by this load alone: a helper of two workflows runs once, and again at the next load.
  const cache: ModuleCache = {};
  const found = new Map<string, { name: string; workflow: Installed }>();
  for (const filename of files) {
    const name = relative(cwd, filename);
    try {
      const options = { filename, cache, async: true, forceTranspile: true };
      const exports = cache[filename]?.exports ?? (await loader.evalModule(readFileSync(filename, "utf8"), options));
      const workflow = workflowIn(exports);
      if (!workflow) continue;
      const rival = found.get(workflow.graph.name);
      if (rival) throw new Error(`${rival.name} already has a workflow named "${workflow.graph.name}". Rename one.`);
      found.set(workflow.graph.name, { name, workflow });
    } catch (cause) {
      const reason = messageOf(cause).split("\nRequire stack:")[0]?.replace(/\s+/g, " ").trim();
      throw new CountersignError("bad-workflow", `${name} cannot be loaded: ${reason}`, { cause });
    }
  }
  return [...found.values()].map(({ workflow }) => workflow);
}

async function createLoader(cwd: string): Promise<Jiti> {
  const [{ createJiti }, countersign, markdown, zod] = await Promise.all([
    import("jiti"),
    import("../index.js"),
    import("../markdown/index.js"),
    import("zod"),
  ]);
  return createJiti(cwd, {
    // The app's own copies, whatever the folder has installed: errors and schemas are known by their classes.
    virtualModules: { countersign, "countersign/markdown": markdown, zod },
    moduleCache: false,
    interopDefault: false,
    // The default would keep code that we later run in a temporary folder that all users share.
    fsCache: existsSync(join(cwd, "node_modules")) && join(cwd, "node_modules/.cache/jiti"),
  });
}

function workflowIn(exports: { default?: unknown }): Installed | undefined {
  const isWorkflow = (value: unknown): value is Installed => "graph" in Object(value) && "toMermaid" in Object(value);
  const exported = isWorkflow(exports) ? exports : exports.default;
  if (exported === undefined || isWorkflow(exported)) return exported;
  if (exported instanceof WorkflowBuilder) throw new Error("Its workflow is not finished. End it with .build().");
  throw new Error(
    "Its default export is not a workflow. If it is a helper, begin its name with _ or use named exports.",
  );
}
