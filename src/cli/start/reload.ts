import { relative, sep } from "node:path";
import { watch } from "chokidar";
import { messageOf } from "../../workflow/errors.js";
import { WORKFLOWS_FOLDER, workflowFiles } from "../workflow-files.js";
import type { Launch } from "./launch.js";

/** Editors save in several steps. */
const SETTLE = 100;
const SETTINGS = ["countersign.yml", ".env"];

/** Calls `reload` after each save under workflows/, one call at a time. If it throws, the old code stays. */
export async function reloadOnSave({ shell, log, lifetime }: Launch, reload: () => Promise<void>): Promise<void> {
  const { cwd } = shell;
  let turn = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const attempt = (): Promise<void> =>
    reload().catch((error) => log.error({}, `${messageOf(error)} The sandbox keeps the code it had.`));

  function onSave(event: string, path: string): void {
    const name = relative(cwd, path);
    // Node keeps JavaScript and JSON helpers as it first read them.
    const isKept = event === "change" && /\.(?:[cm]?js|json)$/.test(name) && !workflowFiles(cwd).includes(path);
    if (isKept || SETTINGS.includes(name)) log.warn({}, `${name} has changed. Restart the sandbox to apply it.`);
    if (SETTINGS.includes(name)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      turn = turn.then(attempt);
    }, SETTLE);
  }

  // The folder above is watched, since workflows/ may not exist yet.
  const watcher = watch(cwd, { ignored: (path) => !isWatched(relative(cwd, path)), ignoreInitial: true })
    .on("error", (error) => log.warn({ err: error }, "Saved workflows may go unnoticed"))
    .on("all", onSave);
  lifetime.defer(async () => {
    await watcher.close();
    clearTimeout(timer);
  });
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
}

function isWatched(name: string): boolean {
  const [top, ...rest] = name.split(sep);
  if (top === WORKFLOWS_FOLDER) return !rest.some((part) => part.startsWith(".") || part === "node_modules");
  return name === "" || SETTINGS.includes(name);
}
