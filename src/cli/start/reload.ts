import { join, relative, sep } from "node:path";
import { watch } from "chokidar";
import { messageOf } from "../../workflow/errors.js";
import { WORKFLOWS_FOLDER, workflowFiles } from "../workflow-files.js";
import type { Launch } from "./launch.js";

/** Editors save in several steps. */
const SETTLE = 100;

/** Calls `reload` after each save under workflows/, one call at a time. If it throws, the old code stays. */
export async function reloadOnSave(
  { shell: { cwd }, log, lifetime }: Launch,
  reload: () => Promise<void>,
): Promise<void> {
  let turn = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const attempt = (): Promise<void> =>
    reload().catch((error) => log.error({}, `${messageOf(error)} The sandbox keeps the code it had.`));

  // The folder above is watched, since workflows/ may not exist yet.
  const ignored = (path: string): boolean => {
    const [top, ...rest] = relative(cwd, path).split(sep);
    return top !== "" && (top !== WORKFLOWS_FOLDER || rest.some((name) => /^\.|^node_modules$/.test(name)));
  };
  const watcher = watch(cwd, { ignored, ignoreInitial: true })
    .on("error", (error) => log.warn({ err: error }, `${join(cwd, WORKFLOWS_FOLDER)} cannot be watched for changes`))
    .on("all", (event, path) => {
      if (event === "change" && /\.(?:[cm]?js|json)$/.test(path) && !workflowFiles(cwd).includes(path)) {
        log.warn(
          {},
          `Node keeps JavaScript and JSON helpers as it first read them. Restart to apply ${relative(cwd, path)}.`,
        );
      }
      clearTimeout(timer);
      timer = setTimeout(() => {
        turn = turn.then(attempt);
      }, SETTLE);
    });
  lifetime.defer(async () => {
    await watcher.close();
    clearTimeout(timer);
  });
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
}
