import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";

const cwd = fileURLToPath(new URL("../types", import.meta.url));
const tsc = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url));

const lines = readFileSync(new URL("../types/wrong.ts", import.meta.url), "utf8").split("\n");
const mistakes = lines.flatMap((line, index) => {
  const [, words] = /^\/\/ error: (.+)/.exec(line) ?? [];
  return words ? [[lines[index + 1], words, `wrong.ts(${index + 2},`]] : [];
});

let errors: string[];
beforeAll(() => {
  const { stdout, stderr } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd, encoding: "utf8" });
  errors = `${stdout}${stderr}`.split(/\n(?=\S)/).filter(Boolean);
}, 60_000);

test("right graphs and all examples compile", () => {
  expect(errors.filter((error) => !mistakes.some(([, , place]) => error.startsWith(place)))).toEqual([]);
});

test.each(mistakes)("%s is refused with one readable error", (_, words, place) => {
  const found = errors.filter((error) => error.startsWith(place));
  expect(found).toEqual([expect.stringContaining(words)]);
  expect(found[0].split("\n").length).toBeLessThanOrEqual(10);
  expect(found[0]).not.toContain("Zod");
});
