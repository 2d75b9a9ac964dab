import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { CountersignError } from "countersign";
import { reveal } from "countersign/markdown";
import { blocksOf } from "./blocks.js";
import { fileStem } from "./file-stem.js";
import type { Document, Rendered } from "./render.js";

export { fileStem };

export type Format = "md" | "docx" | "pdf";

type Draft = { title: string; text: string; date: Date };

const TIME_LIMIT_SECONDS = 120;

/** Through jiti, because the neighbouring files are TypeScript wherever this one is. */
const WORKER = `
  const { parentPort, workerData } = require("node:worker_threads");
  require(workerData.jiti).createJiti(workerData.parent, { fsCache: false }).import("./render.js")
    .then(({ render }) => render(workerData.format, workerData.document))
    .then((rendered) => parentPort.postMessage(rendered));`;

/** A copy of the approved Markdown. The title and date go into the file's name and properties, not onto its pages. */
export async function renderDocument(format: Format, draft: Draft): Promise<{ name: string; content: Uint8Array }> {
  const name = `${fileStem(draft.title)}.${format}`;
  if (format === "md") return { name, content: new TextEncoder().encode(draft.text) };
  const rendered = await renderInWorker(format, draft);
  if (!rendered.ok) {
    throw new CountersignError(
      "unsupported-script",
      `The PDF cannot show ${rendered.missing}. The DOCX copy has every character.`,
    );
  }
  return { name, content: rendered.content };
}

/** Laying out pages takes seconds without a pause, and Slack waits only three for its answers. */
async function renderInWorker(format: Format, { title, text, date }: Draft): Promise<Rendered> {
  const jiti = createRequire(import.meta.url).resolve("jiti");
  const document: Document = { title: reveal(title), blocks: blocksOf(text), date };
  const workerData = { jiti, parent: import.meta.url, format, document };
  const worker = new Worker(WORKER, { eval: true, execArgv: [], workerData });
  const signal = AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000);
  try {
    const [rendered] = await once(worker, "message", { signal });
    return rendered;
  } catch (cause) {
    const reason = signal.aborted ? `It took more than ${TIME_LIMIT_SECONDS} seconds.` : String(cause);
    throw new CountersignError("render-failed", `The ${format.toUpperCase()} copy could not be made. ${reason}`, {
      cause,
    });
  } finally {
    await worker.terminate();
  }
}
