import { reveal } from "countersign/markdown";
import { type Block, blocksOf } from "./blocks.js";

export type Draft = { title: string; text: string; date: Date };
export type Document = { title: string; blocks: Block[]; date: Date };
export type Rendered = { ok: true; content: Uint8Array } | { ok: false; missing: string };

/** Runs in the worker thread, which loads only the library that its format needs. */
export async function render(format: "docx" | "pdf", { title, text, date }: Draft): Promise<Rendered> {
  const document: Document = { title: reveal(title), blocks: blocksOf(text), date };
  if (format === "pdf") return (await import("./pdf.js")).renderPdf(document);
  return { ok: true, content: await (await import("./docx.js")).renderDocx(document) };
}
