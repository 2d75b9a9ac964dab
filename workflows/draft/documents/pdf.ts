import pdfmake from "pdfmake";
import type { Content, CustomTableLayout } from "pdfmake/interfaces.js";
import type { Block, Item } from "./blocks.js";
import {
  bullet,
  CELL_PADDING,
  COLOUR,
  GAP,
  headingSize,
  INDENT,
  indentWithin,
  MARGIN,
  markerWidth,
  SIZE,
  TEXT_WIDTH,
} from "./look.js";
import { FONTS, Typesetter } from "./pdf-fonts.js";
import { pdfText } from "./pdf-text.js";
import type { Document, Rendered } from "./render.js";
import { type Span, textOf } from "./spans.js";
import { type FittedTable, fitted } from "./tables.js";

type Place = { typesetter: Typesetter; width: number; depth: number };

/** A heading moves to the next page unless this much fits under it. */
const ROOM_UNDER_HEADING = 64;
const LONGEST_HEADING = 200;

const FONT_FILES = Object.values(FONTS).flatMap(Object.values);

export async function renderPdf({ title, blocks, date }: Document): Promise<Rendered> {
  const typesetter = new Typesetter();
  const content = contentOf(blocks, { typesetter, width: TEXT_WIDTH, depth: 0 });
  if (typesetter.missing) return { ok: false, missing: typesetter.missing };

  pdfmake.setFonts(FONTS);
  pdfmake.setUrlAccessPolicy(() => false);
  pdfmake.setLocalAccessPolicy((path) => FONT_FILES.includes(path));
  const pdf = pdfmake.createPdf({
    info: { title, creator: "Countersign", creationDate: date },
    displayTitle: true,
    pageSize: "A4",
    pageMargins: MARGIN,
    // A line height in ems keeps lines evenly spaced where they borrow from another font.
    defaultStyle: {
      font: "body",
      fontSize: SIZE.body,
      color: COLOUR.text,
      lineHeight: 1.45,
      ...{ lineHeightMode: "css" },
    },
    styles: { code: { fontSize: SIZE.code }, note: { fontSize: SIZE.note, color: COLOUR.muted } },
    footer: (page, pages) => ({ text: `${page} / ${pages}`, style: "note", alignment: "center", marginTop: 24 }),
    content,
  });
  return { ok: true, content: await pdf.getBuffer() };
}

function contentOf(blocks: Block[], place: Place): Content[] {
  return blocks.flatMap((block): Content | Content[] => {
    switch (block.kind) {
      case "heading":
        return heading(block.level, block.spans, place);
      case "paragraph":
        return { stack: pdfText(block.spans, place.typesetter), marginBottom: GAP };
      case "code":
        return code(block.language, block.lines, place);
      case "quote":
        return quote(block.blocks, place);
      case "list":
        return list(block.items, place);
      case "table":
        return fitted(block.table, place.width).map((part) => table(part, place));
      default:
        return {
          canvas: [{ type: "line", x1: 0, y1: 0, x2: place.width, y2: 0, lineWidth: 0.5, lineColor: COLOUR.line }],
          margin: [0, GAP, 0, 2 * GAP],
        };
    }
  });
}

function heading(level: number, spans: Span[], { typesetter, width }: Place): Content {
  const text = {
    stack: pdfText(bold(spans), typesetter),
    fontSize: headingSize(level),
    lineHeight: 1.25,
    color: COLOUR.heading,
  };
  // pdfmake's own `pageBreakBefore` lays the whole document out again for each heading that it moves.
  const room: Content = { canvas: [{ type: "line", x1: 0, y1: 0, x2: 0, y2: ROOM_UNDER_HEADING, strokeOpacity: 0 }] };
  if (width < TEXT_WIDTH || textOf(spans).length > LONGEST_HEADING) return { ...text, marginBottom: GAP };
  return { stack: [text, room], unbreakable: true, margin: [0, GAP, 0, 6 - ROOM_UNDER_HEADING] };
}

function code(language: string, lines: string[], { typesetter, width }: Place): Content {
  const label: Content[] = language ? [{ stack: pdfText([{ text: language }], typesetter), style: "note" }] : [];
  const text = pdfText([{ text: lines.join("\n"), style: { code: true } }], typesetter);
  const stack = [...label, { stack: text, fontSize: SIZE.code, preserveLeadingSpaces: true }];
  return {
    table: { widths: [width - 2 * GAP], body: [[{ stack, fillColor: COLOUR.shade }]] },
    layout: padded(GAP, 6),
    marginBottom: GAP + 2,
  };
}

function quote(blocks: Block[], place: Place): Content {
  const indent = indentWithin(place.width, INDENT);
  const width = place.width - indent;
  const stack = contentOf(blocks, { ...place, width });
  if (indent === 0) return stack;
  return {
    table: { widths: [width], body: [[{ stack, color: COLOUR.muted, marginBottom: stack.length > 0 ? -GAP : 0 }]] },
    layout: {
      ...padded(0, 2),
      paddingLeft: () => 12,
      vLineWidth: (line) => (line === 0 ? 2 : 0),
      vLineColor: COLOUR.line,
    },
    marginBottom: GAP + 2,
  };
}

function list(items: Item[], place: Place): Content {
  const { typesetter, depth } = place;
  const indent = indentWithin(place.width, markerWidth(items));
  const inner = { typesetter, width: place.width - indent, depth: depth + 1 };
  const stack = items.map(({ number, box, spans, blocks }): Content => {
    const marker = pdfText([{ text: number === undefined ? (box ?? bullet(depth)) : `${number}.` }], typesetter);
    const body = [{ stack: pdfText(spans, typesetter), marginBottom: 3 }, ...contentOf(blocks, inner)];
    if (indent === 0) return [...marker, ...body];
    return {
      columns: [
        { stack: marker, width: indent },
        { stack: body, width: inner.width },
      ],
    };
  });
  return { stack, marginBottom: depth === 0 ? GAP - 3 : 0 };
}

function table({ rows, align, widths, tall }: FittedTable, { typesetter }: Place): Content {
  const body = rows.map((row, number) =>
    row.map((cell, column) => ({
      stack: pdfText(number === 0 ? bold(cell) : cell, typesetter),
      alignment: align[column] ?? "left",
      fillColor: number === 0 ? COLOUR.shade : undefined,
    })),
  );
  // pdfmake loses the end of anything that it may not break and that is taller than a page.
  const kept = tall ? {} : { headerRows: 1, keepWithHeaderRows: Math.min(1, rows.length - 1), dontBreakRows: true };
  return {
    table: { body, widths: widths.map((width) => width - 2 * CELL_PADDING), ...kept },
    layout: { ...padded(CELL_PADDING, 3.5), hLineWidth: () => 0.5, hLineColor: COLOUR.line },
    fontSize: SIZE.table,
    margin: [0, 2, 0, GAP + 4],
  };
}

function padded(across: number, down: number): CustomTableLayout {
  return {
    hLineWidth: () => 0,
    vLineWidth: () => 0,
    paddingLeft: () => across,
    paddingRight: () => across,
    paddingTop: () => down,
    paddingBottom: () => down,
  };
}

function bold(spans: Span[]): Span[] {
  return spans.map((span) => ({ ...span, style: { ...span.style, bold: true } }));
}
