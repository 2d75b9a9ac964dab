import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { marked } from "marked";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const filesIn = (folder, extension) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name));

const pages = [...readdirSync(root).filter((name) => name.endsWith(".md")), ...filesIn("docs", ".md")];
const sources = ["examples", "workflows"]
  .flatMap((folder) => filesIn(folder, ".ts"))
  .map((path) => read(path).split("\n"));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

function dedented(lines) {
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent)).join("\n");
}

function isExcerpt(code) {
  const wanted = code.split("\n");
  const matchesAt = (lines, index) =>
    lines[index].trim() === wanted[0].trim() &&
    dedented(lines.slice(index, index + wanted.length)) === dedented(wanted);
  return sources.some((lines) => lines.some((_, index) => matchesAt(lines, index)));
}

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsOf(page) {
  const slugs = tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function resolves(page, href) {
  const [path, anchor] = decodeURI(href).split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(root, target)) && (!anchor || !target.endsWith(".md") || anchorsOf(target).includes(anchor));
}

test.each(pages)("the TypeScript in %s is quoted from code that runs", (page) => {
  const blocks = tokensOf(page, "code").filter(({ lang }) => /^(?:ts|typescript)\b/.test(lang));
  expect(blocks.map(({ text }) => text).filter((code) => !isExcerpt(code))).toEqual([]);
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const links = tokensOf(page, "link", "image").map(({ href }) => href);
  expect(links.filter((href) => !/^[a-z]+:/i.test(href) && !resolves(page, href))).toEqual([]);
});
