import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { blocks, filesIn, pages, read, root, spans, tokensOf } from "./manual.js";
import { SCRIPT, shellLines, withoutVariables } from "./shell.js";

const sources = ["examples", "workflows"]
  .flatMap((folder) => filesIn(folder, /\.ts$/))
  .map((path) => read(path).split("\n"));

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
  const quoted = tokensOf(page, "code").filter(({ lang }) => lang === "ts");
  expect(quoted.map(({ text }) => text).filter((code) => !isExcerpt(code))).toEqual([]);
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const links = tokensOf(page, "link", "image").map(({ href }) => href);
  expect(links.filter((href) => !/^[a-z]+:/i.test(href) && !resolves(page, href))).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = tokensOf("README.md", "link").map(({ href }) => href.split("#")[0]);
  expect(pages.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});

test("every block is of a kind that is tested", () => {
  // Here, in reference.test.ts and in service/manual.test.ts. Text is output, or what is typed in Slack.
  const known = ["ts", "sh", "yaml", "json", "dotenv", "csv", "sql", "crontab", "text"];
  expect(blocks().filter(({ lang }) => !known.includes(lang))).toEqual([]);
  expect(shellLines.filter(({ treatment }) => treatment === "unknown")).toEqual([]);
  expect(blocks("text").filter(({ text }) => /^(?:npx|npm|curl|countersign) /m.test(text))).toEqual([]);
  // The tests that run these know one block each: service/manual.test.ts and service/api.test.ts.
  expect(blocks("sql", "crontab").map(({ page }) => page)).toEqual(["docs/api.md", "docs/replicas.md"]);
});

const { scripts } = JSON.parse(read("package.json"));

/** The words of a command that its script does not know. The benchmarks and long runs cannot be asked without starting. */
function unknownIn(command) {
  const [, name = "", rest = ""] = /^npm (?:run )?(\S+)(?: -- (.*))?$/.exec(command) ?? [];
  if (command.startsWith("npm ") && !scripts[name]) return [command];
  if (name && !rest) return [];
  const call = name ? `${scripts[name].split(" && ").at(-1)} ${rest}` : command;
  if (call.startsWith("npx ")) return call.match(/\btest\/\S+/g)?.filter((filter) => !hasTests(filter)) ?? [];
  const [, file, args] = /(\S+\.[jt]s)\b(.*)/.exec(call) ?? [];
  if (!file || !existsSync(join(root, file))) return [command];
  const source = filesIn(dirname(file), /\.[jt]s$/)
    .map(read)
    .join("\n");
  const options = [...args.matchAll(/--([\w-]+)/g)].map(([, option]) => option);
  const names = args.split(/[ ,]/).filter((word) => /^[a-z][a-z-]*$/.test(word));
  return [
    ...options.filter((option) => !new RegExp(`\\b${option}"?: (?:\\{ type|z\\.)|"--${option}"`).test(source)),
    ...names.filter((word) => !new RegExp(`"${word}"|[{,]\\s+(?:async )?${word}(?:[:,(]| \\})`).test(source)),
  ];
}

const hasTests = (filter) => filesIn("test", /\.test\.ts$/).some((file) => file.startsWith(filter));

test("the scripts that the manual names exist, and take its options", () => {
  const commands = [...shellLines.map(({ line }) => line), ...spans.map(({ text }) => text)]
    .flatMap((line) => line.split(" && "))
    .map(withoutVariables)
    .filter((command) => SCRIPT.test(command));
  expect(commands).toContain("npm test");
  expect(commands.flatMap((command) => unknownIn(command).map((word) => `${command}: ${word}`))).toEqual([]);
});

test.each(["npm run gone", "npm run kills -- --cont 5", "npm run bench -- cycels", "node bench/gone.js"])(
  "a mistake such as `%s` would be noticed",
  (command) => expect(unknownIn(command)).toHaveLength(1),
);

test("the files that the manual names exist", () => {
  const paths = spans.filter(({ text }) => /^(?:src|test|bench|deploy|scripts|examples)\/[\w./-]*$/.test(text));
  const sourceFiles = spans.filter(
    ({ page, text }) => page === "docs/architecture.md" && /^[\w/]+\/[\w-]+\.ts$/.test(text),
  );
  const exists = ({ text }) => existsSync(join(root, text)) || existsSync(join(root, "src", text));
  expect([...paths, ...sourceFiles].filter((span) => !exists(span))).toEqual([]);
});
