import { CountersignError, inThread } from "countersign";
import { fileStem } from "./file-stem.js";
import type { Draft, Rendered, render } from "./render.js";

export { fileStem };

export type Format = "md" | "docx" | "pdf";

const TIME_LIMIT_SECONDS = 120;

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
async function renderInWorker(format: "docx" | "pdf", draft: Draft): Promise<Rendered> {
  const module = new URL("render.js", import.meta.url);
  try {
    return await inThread<typeof render>(module, "render", [format, draft], TIME_LIMIT_SECONDS * 1000);
  } catch (cause) {
    const isLate = cause instanceof Error && cause.name === "AbortError";
    const reason = isLate ? `It took more than ${TIME_LIMIT_SECONDS} seconds.` : String(cause);
    throw new CountersignError("render-failed", `The ${format.toUpperCase()} copy could not be made. ${reason}`, {
      cause,
    });
  }
}
