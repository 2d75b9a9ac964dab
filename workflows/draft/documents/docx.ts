import { randomUUID } from "node:crypto";
import {
  ExternalHyperlink,
  Footer,
  type ILevelsOptions,
  type IParagraphOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  Tab,
  Table,
  TableCell,
  TableRow,
  TextRun,
  Document as WordDocument,
} from "docx";
import { escapeUTF8 } from "entities/escape";
import type { Block, Item } from "./blocks.js";
import { HAIRLINE, SHADED, STYLES, twips } from "./docx-styles.js";
import { bullet, CELL_PADDING, COLOUR, GAP, INDENT, indentWithin, MARGIN, markerWidth, TEXT_WIDTH } from "./look.js";
import type { Document } from "./render.js";
import { RIGHT_TO_LEFT, type Span, textOf } from "./spans.js";
import { type FittedTable, fitted } from "./tables.js";

type Numbering = { reference: string; levels: ILevelsOptions[] };
type Place = { numberings: Numbering[]; left: number; depth: number; quoted: boolean };

const LIST_LEVELS = 9;

/** The library reads the whole document again for each numbering, so any later lists have their numbers typed. */
const MAX_NUMBERINGS = 200;

const QUOTE_BAR = { left: { ...HAIRLINE, size: 16, space: 12 } };
const NO_LINE = { style: "none" } as const;

/** The library replaces a numbering's name wherever it finds it, even in the text, so names must be unguessable. */
const BULLETS = randomUUID();

export function renderDocx({ title, blocks, date }: Document): Promise<Uint8Array> {
  const numberings = [numbering(BULLETS, LIST_LEVELS, (level) => ({ format: "bullet", text: bullet(level) }))];
  const children = childrenOf(blocks, { numberings, left: 0, depth: 0, quoted: false });
  const pageNumber = new TextRun({ children: [PageNumber.CURRENT, " / ", PageNumber.TOTAL_PAGES] });
  const footer = new Footer({ children: [new Paragraph({ style: "PageNumber", children: [pageNumber] })] });
  const side = twips(MARGIN);
  const page = { margin: { top: side, right: side, bottom: side, left: side } };
  const document = new WordDocument({
    styles: STYLES,
    numbering: { config: numberings },
    sections: [{ properties: { page }, footers: { default: footer }, children }],
  });
  return Packer.toBuffer(document, false, [{ path: "docProps/core.xml", data: properties(title, date) }]);
}

/** The library's own properties always carry the present time. */
function properties(title: string, date: Date): string {
  return `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
  xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <dc:title>${escapeUTF8(title)}</dc:title>
  <dcterms:created xsi:type="dcterms:W3CDTF">${date.toISOString()}</dcterms:created>
</cp:coreProperties>`;
}

function childrenOf(blocks: Block[], place: Place): (Paragraph | Table)[] {
  const { left } = place;
  return blocks.flatMap((block): (Paragraph | Table)[] => {
    switch (block.kind) {
      case "heading":
        return [paragraph(block.spans, { ...placed(place), style: `Heading${block.level}` })];
      case "paragraph":
        return [paragraph(block.spans, { style: "Normal", ...placed(place) })];
      case "code":
        return [code(block.language, block.lines, left)];
      case "quote":
        return childrenOf(block.blocks, {
          ...place,
          left: left + indentWithin(TEXT_WIDTH - left, INDENT),
          quoted: true,
        });
      case "list":
        return list(block.items, place);
      case "table":
        // Word joins tables that touch, and leaves no space under one.
        return fitted(block.table, TEXT_WIDTH - left).flatMap((part) => [
          table(part, left),
          new Paragraph({ style: "TableEnd" }),
        ]);
      default:
        return [new Paragraph({ border: { bottom: HAIRLINE }, indent: { left: twips(left) } })];
    }
  });
}

function placed({ left, quoted }: Place): IParagraphOptions {
  return { indent: { left: twips(left) }, ...(quoted && { style: "Quote", border: QUOTE_BAR }) };
}

function code(language: string, lines: string[], left: number): Paragraph {
  const label = language ? [new TextRun({ text: language, color: COLOUR.muted }), new TextRun({ break: 1 })] : [];
  const indent = { left: twips(left + 6), right: twips(6) };
  return new Paragraph({ style: "Code", indent, children: [...label, ...runsOf({ text: lines.join("\n") })] });
}

function list(items: Item[], place: Place): (Paragraph | Table)[] {
  const hanging = markerWidth(items);
  const inner = { ...place, left: place.left + indentWithin(TEXT_WIDTH - place.left, hanging), depth: place.depth + 1 };
  const level = Math.min(place.depth, LIST_LEVELS - 1);
  let reference = BULLETS;
  return items.flatMap(({ number, box, spans, blocks }, index) => {
    const typed = number !== undefined && place.numberings.length >= MAX_NUMBERINGS ? `${number}.` : box;
    // Word does the counting, so each jump in the numbers starts a list of its own.
    if (!typed && number !== undefined && number - 1 !== items[index - 1]?.number) {
      reference = randomUUID();
      const look = (each: number): Omit<ILevelsOptions, "level"> => ({
        format: "decimal",
        text: `%${each + 1}.`,
        start: number,
      });
      place.numberings.push(numbering(reference, level + 1, look));
    }
    const last = place.depth === 0 && index === items.length - 1 && blocks.length === 0;
    const opening = paragraph(typed ? [{ text: `${typed}\t` }, ...spans] : spans, {
      style: "ListItem",
      ...placed(place),
      indent: { left: twips(inner.left), hanging: twips(hanging) },
      numbering: typed ? undefined : { reference, level, custom: true },
      spacing: last ? { after: twips(GAP) } : undefined,
    });
    return [opening, ...childrenOf(blocks, inner)];
  });
}

function numbering(
  reference: string,
  length: number,
  look: (level: number) => Omit<ILevelsOptions, "level">,
): Numbering {
  return { reference, levels: Array.from({ length }, (_, level) => ({ level, ...look(level) })) };
}

function table({ rows, align, widths, tall }: FittedTable, left: number): Table {
  const cell = (spans: Span[], column: number, header: boolean): TableCell =>
    new TableCell({
      shading: header ? SHADED : undefined,
      children: [
        paragraph(spans, { style: header ? "TableHeading" : "TableText", alignment: align[column] ?? undefined }),
      ],
    });
  const row = (cells: Span[][], header: boolean): TableRow =>
    new TableRow({
      tableHeader: (header && !tall) || undefined,
      cantSplit: !tall,
      children: cells.map((spans, column) => cell(spans, column, header)),
    });
  return new Table({
    layout: "fixed",
    width: { size: twips(TEXT_WIDTH - left), type: "dxa" },
    indent: { size: twips(left), type: "dxa" },
    columnWidths: widths.map(twips),
    margins: { top: twips(4), bottom: twips(4), left: twips(CELL_PADDING), right: twips(CELL_PADDING) },
    borders: {
      top: HAIRLINE,
      bottom: HAIRLINE,
      insideHorizontal: HAIRLINE,
      left: NO_LINE,
      right: NO_LINE,
      insideVertical: NO_LINE,
    },
    rows: rows.map((cells, number) => row(cells, number === 0)),
  });
}

function paragraph(spans: Span[], options: IParagraphOptions): Paragraph {
  const [firstLetter = ""] = /\p{L}/u.exec(textOf(spans)) ?? [];
  const children = spans.flatMap((span): ParagraphChild[] =>
    span.link ? [new ExternalHyperlink({ link: span.text, children: runsOf(span) })] : runsOf(span),
  );
  return new Paragraph({ ...options, bidirectional: RIGHT_TO_LEFT.test(firstLetter) || undefined, children });
}

function runsOf({ text, style = {}, link }: Span): TextRun[] {
  const look = {
    bold: style.bold,
    italics: style.italic,
    strike: style.strike,
    style: link ? "Hyperlink" : style.code && "InlineCode",
  };
  return (text.match(/[\n\t]|[^\n\t]+/g) ?? []).map((part) => {
    if (part === "\n") return new TextRun({ break: 1 });
    if (part === "\t") return new TextRun({ children: [new Tab()] });
    return new TextRun({ ...look, text: part, rightToLeft: RIGHT_TO_LEFT.test(part) || undefined });
  });
}
