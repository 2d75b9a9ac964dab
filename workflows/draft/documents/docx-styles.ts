import type { IParagraphStyleOptions, IStylesOptions } from "docx";
import { COLOUR, GAP, headingSize, SIZE } from "./look.js";

const CODE_FONT = "Consolas";

/** Word measures lengths in twentieths of a point. */
export function twips(points: number): number {
  return Math.round(points * 20);
}

export const HAIRLINE = { style: "single", size: 4, color: COLOUR.line } as const;
export const SHADED = { type: "clear", fill: COLOUR.shade } as const;

const PADDING = { style: "single", size: 4, color: COLOUR.shade, space: 6 } as const;

function heading(level: number): Pick<IParagraphStyleOptions, "run" | "paragraph"> {
  return {
    run: { size: 2 * headingSize(level), bold: true, color: COLOUR.heading },
    paragraph: {
      keepNext: true,
      outlineLevel: level - 1,
      spacing: { before: twips(level === 1 ? GAP : 2 * GAP), after: twips(6), line: 250 },
    },
  };
}

function style(name: string, options: Omit<IParagraphStyleOptions, "id">): IParagraphStyleOptions {
  return { id: name.replaceAll(" ", ""), name, basedOn: "Normal", ...options };
}

/** Named styles, so that whoever receives the document can restyle it. */
export const STYLES: IStylesOptions = {
  default: {
    document: { run: { font: "Arial", size: 2 * SIZE.body, color: COLOUR.text } },
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`heading${level}`, heading(level)])),
    hyperlink: { run: { color: COLOUR.link } },
  },
  characterStyles: [{ id: "InlineCode", name: "Inline Code", run: { font: CODE_FONT, size: 2 * SIZE.table } }],
  paragraphStyles: [
    { id: "Normal", name: "Normal", paragraph: { spacing: { after: twips(GAP), line: 290, lineRule: "auto" } } },
    style("List Item", { paragraph: { spacing: { after: twips(3) } } }),
    style("Quote", { run: { color: COLOUR.muted } }),
    style("Table Text", { run: { size: 2 * SIZE.table }, paragraph: { spacing: { after: 0, line: 260 } } }),
    style("Table Heading", { basedOn: "TableText", run: { bold: true }, paragraph: { keepNext: true } }),
    style("Table End", { run: { size: 2 }, paragraph: { spacing: { after: 0, line: twips(12), lineRule: "exact" } } }),
    style("Page Number", { run: { size: 2 * SIZE.note, color: COLOUR.muted }, paragraph: { alignment: "center" } }),
    style("Code", {
      run: { font: CODE_FONT, size: 2 * SIZE.code, noProof: true },
      paragraph: {
        spacing: { before: twips(GAP), after: twips(GAP + 4), line: 270 },
        shading: SHADED,
        border: { top: PADDING, left: PADDING, bottom: PADDING, right: PADDING },
      },
    }),
  ],
};
