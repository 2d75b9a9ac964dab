import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { format } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";

const folder = fileURLToPath(new URL("../examples", import.meta.url));
const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.\w+$/.test(name));
const isTest = (name) => name.endsWith(".test.ts");

test.each(files.filter((name) => !isTest(name)))("%s prints what it says it does", async (name) => {
  const source = readFileSync(join(folder, name), "utf8");
  const [, comment] = /\n\/\/ Output:\n((?:\/\/.*\n)*)$/.exec(source) ?? [];
  expect(comment, 'An example ends with an "// Output:" comment').toBeDefined();
  for (const [, from] of source.matchAll(/ from "(.+)";$/gm)) {
    expect(from).toMatch(/^(?:countersign|countersign\/testing|zod|node:.+)$/);
  }

  let printed = "";
  const log = vi.spyOn(console, "log").mockImplementation((...values) => {
    printed += `${format(...values)}\n`;
  });
  onTestFinished(() => log.mockRestore());
  await import(join(folder, name));
  expect(printed).toBe(comment.replace(/^\/\/ ?/gm, ""));
});

// An example that is itself a test file adds its tests here.
describe.each(files.filter(isTest))("%s", async (name) => {
  await import(join(folder, name));
});
