const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;
const HEADING = /^#{1,6} /;

/** Tidies a model's Markdown: line ends, blank lines and bullets. It changes no word, and nothing inside code. */
export function formatted(markdown: string): string {
  const out: string[] = [];
  let fence: string | undefined;
  let blanks = 0;
  let afterHeading = false;
  for (const line of unwrapped(markdown.split(/\r?\n/))) {
    const [, marks = "", info = ""] = FENCE.exec(line) ?? [];
    if (fence) {
      out.push(line);
      if (marks.startsWith(fence) && info.trim() === "") fence = undefined;
    } else if (line.trim() === "") {
      blanks++;
    } else {
      const isHeading = HEADING.test(line);
      // An indented line may be code, whose blank lines count.
      const isIndented = /^(?: {4}|\t)/.test(line);
      const gap = isIndented ? blanks : Number(blanks > 0 || isHeading || afterHeading);
      if (out.length > 0 && gap > 0) out.push("\n".repeat(gap - 1));
      out.push(isIndented ? line : tidied(line));
      [fence, blanks, afterHeading] = [marks.startsWith("`") && info.includes("`") ? undefined : marks, 0, isHeading];
    }
  }
  return out.join("\n").trimEnd();
}

/** Two spaces at the end of a line are a line break. */
function tidied(line: string): string {
  return line.trimEnd().replace(/^( *)[•●▪◦] +/, "$1- ") + (line.endsWith("  ") ? "  " : "");
}

/** Models like to put a whole answer into one block of "markdown" code. */
function unwrapped(lines: string[]): string[] {
  const solid = (line: string): boolean => line.trim() !== "";
  const [first, last] = [lines.findIndex(solid), lines.findLastIndex(solid)];
  const inner = lines.slice(first + 1, last);
  const isWrapped = /^```(?:markdown|md)$/.test(lines[first]?.trim() ?? "") && lines[last]?.trim() === "```";
  const closesEarly = inner.find((line) => FENCE.test(line))?.trim() === "```";
  return isWrapped && !closesEarly && inner.some(solid) ? inner : lines;
}
