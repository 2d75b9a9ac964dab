import type { Block } from "./blocks.js";

export type Document = { title: string; blocks: Block[]; date: Date };
export type Rendered = { ok: true; content: Uint8Array } | { ok: false; missing: string };

/** Runs in the worker thread, which loads only the library that its format needs. */
export async function render(format: "docx" | "pdf", document: Document): Promise<Rendered> {
  if (format === "pdf") return (await import("./pdf.js")).renderPdf(document);
  return { ok: true, content: await (await import("./docx.js")).renderDocx(document) };
}
