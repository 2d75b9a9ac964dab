/** The look that both formats share. Lengths are in points, on A4. */
export const MARGIN = 68;
export const TEXT_WIDTH = 595 - 2 * MARGIN;
export const INDENT = 20;
export const GAP = 8;
export const CELL_PADDING = 5;

export const SIZE = { body: 10.5, table: 9, code: 8.5, note: 8 };

export const COLOUR = {
  text: "#1F2328",
  heading: "#16324F",
  muted: "#59636E",
  link: "#0B5CAD",
  line: "#C9D1D9",
  shade: "#F1F4F7",
};

export function headingSize(level: number): number {
  return [22, 15, 12, 11][level - 1] ?? SIZE.body;
}

export function bullet(depth: number): string {
  return depth % 2 ? "–" : "•";
}

/** A marker such as "2026." needs more room than a bullet. */
export function markerWidth(items: { number?: number }[]): number {
  return items.reduce((width, { number = 0 }) => Math.max(width, 8 + 6 * String(number).length), INDENT);
}

/** Deep nesting stops moving to the right while there is still room to write. */
export function indentWithin(width: number, wanted: number): number {
  return width - wanted < TEXT_WIDTH / 3 ? 0 : wanted;
}
