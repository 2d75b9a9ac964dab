import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { marked } from "marked";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const read = (path) => readFileSync(join(root, path), "utf8");

export const filesIn = (folder, pattern) =>
  readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : filesIn(path, pattern);
    return pattern.test(entry.name) ? [path] : [];
  });

export const pages = [...readdirSync(root).filter((name) => name.endsWith(".md")), ...filesIn("docs", /\.md$/)];

const tokens = new Map(pages.map((page) => [page, []]));
for (const [page, all] of tokens) marked.walkTokens(marked.lexer(read(page)), (token) => void all.push(token));

export const tokensOf = (page, ...types) => tokens.get(page).filter(({ type }) => types.includes(type));

/** Every fenced block of these languages, or of any. */
export const blocks = (...languages) =>
  pages
    .flatMap((page) => tokensOf(page, "code").map(({ lang = "", text }) => ({ page, lang, text })))
    .filter(({ lang }) => languages.length === 0 || languages.includes(lang));

/** Everything between backticks. */
export const spans = pages.flatMap((page) =>
  tokensOf(page, "codespan").map(({ text }) => ({ page, text: text.replace(/\s+/g, " ") })),
);
