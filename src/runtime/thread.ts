import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { CountersignError } from "../workflow/errors.js";

/** Each thread has a heap of its own, and more of them would take the processor from the server. */
const inTurn = pLimit(2);

/** Through jiti, since the module may be TypeScript, and in a folder where nothing is installed. */
const PROGRAM = `
  const { parentPort, workerData: { jiti, alias, file, name, args } } = require("node:worker_threads");
  require(jiti).createJiti(file, { fsCache: false, alias }).import(file)
    .then((module) => module[name](...args))
    .then((result) => parentPort.postMessage(result));`;

/**
 * Calls a module's export in a worker thread, for computing that would keep Slack's requests waiting.
 * The arguments and the result are copied. A call that takes longer than `timeoutMs` is ended with an `AbortError`.
 */
export function inThread<Call extends (...args: never[]) => unknown>(
  module: URL,
  name: string,
  args: Parameters<Call>,
  timeoutMs = 120_000,
): Promise<Awaited<ReturnType<Call>>> {
  return inTurn(async () => {
    const { Worker } = await import("node:worker_threads");
    const jiti = createRequire(import.meta.url).resolve("jiti");
    const alias = { "countersign/markdown": pathOf(new URL("../markdown/index.js", import.meta.url)) };
    const workerData = { jiti, alias, file: pathOf(module), name, args };
    const worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData });
    const result = once(worker, "message", { signal: AbortSignal.timeout(timeoutMs) });
    // The time limit's timer would not keep a command's process alive to tell of this.
    const endedEarly = once(worker, "exit").then(([code]) => {
      throw new CountersignError("thread-ended", `The thread of "${name}" exited with code ${code} and no result.`);
    });
    try {
      return (await Promise.race([result, endedEarly]))[0];
    } finally {
      await worker.terminate();
    }
  });
}

/** As in an import, ".js" also names a TypeScript file. */
function pathOf(module: URL): string {
  const path = fileURLToPath(module);
  return existsSync(path) ? path : path.replace(/js$/, "ts");
}
