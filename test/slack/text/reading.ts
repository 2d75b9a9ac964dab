import { expect } from "vitest";

export const seeded = { seed: 20_260, numRuns: 200 };

/** The text and link elements in blocks or pages, in reading order. */
export function leaves(node) {
  if (Array.isArray(node)) return node.flatMap(leaves);
  return node.elements ? leaves(node.elements) : [node];
}

/** What a reader sees, with a line break between containers. */
export function shown(node) {
  if (Array.isArray(node)) return node.map(shown).join("\n");
  if (!node.elements) return node.text ?? node.url;
  return node.elements.map(shown).join(node.elements[0]?.elements ? "\n" : "");
}

export function expectSafePages(pages, budget = 9_000) {
  for (const page of pages) {
    expect(JSON.stringify(page).length).toBeLessThanOrEqual(budget);
    expect(JSON.stringify(page)).not.toContain('"elements":[]');
    expect(page.length).toBeGreaterThan(0);
    expect(page.length).toBeLessThanOrEqual(35);
  }
  expect(leaves(pages).filter((leaf) => !isSafe(leaf))).toEqual([]);
}

function isSafe({ type, text, url }) {
  if (type === "text") return text !== "" && text.isWellFormed() && !/[\u202A-\u202E\u2066-\u2069]/.test(text);
  return type === "link" && text === undefined && /^(https?|mailto):/i.test(url) && new URL(url).username === "";
}

/** The first of `words` that does not appear in `text` after those before it. */
export function firstMissing(words, text) {
  let from = 0;
  return words.find((word) => {
    const at = text.indexOf(word, from);
    from = at + word.length;
    return at < 0;
  });
}
