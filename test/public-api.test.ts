import { readdirSync, readFileSync } from "node:fs";
import { marked } from "marked";
import { expect, test } from "vitest";

const ROOT = new URL("..", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

const entries = Object.values(JSON.parse(read("package.json")).exports).flatMap(
  (target) => target.default?.replace("./dist/", "").replace(/js$/, "ts") ?? [],
);

/** The words that the manual sets as code. Prose does not count, since many exports are plain English. */
const taught = new Set();
for (const page of readdirSync(new URL("docs", ROOT)).filter((name) => name.endsWith(".md"))) {
  marked.walkTokens(marked.lexer(read(`docs/${page}`)), ({ type, text }) => {
    if (type === "code" || type === "codespan") for (const word of text.split(/\W+/)) taught.add(word);
  });
}

test.each(entries)("%s exports by name, and only what the docs teach", (entry) => {
  const statements = read(entry).match(/^export [^;]+/gm);
  const lists = statements.map((statement) => /^export (?:type )?\{([^}]+)\} from/.exec(statement)?.[1]);
  expect(lists).not.toContain(undefined);
  const names = lists.flatMap((list) => list.match(/\w+(?=\s*(?:,|$))/g));
  expect(names.filter((name) => !taught.has(name))).toEqual([]);
});
