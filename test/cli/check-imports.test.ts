import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { folderWith } from "./support.js";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-imports.js", import.meta.url));
const SOUND = {
  "src/index.ts": 'export { a } from "./agent/a.js";',
  "src/agent/a.ts":
    'import type { OpenAI } from "openai";\nawait import("openai");\nimport { w } from "../workflow/w.js";',
  "src/workflow/w.ts": "",
  "src/slack/s.ts": 'import { App } from "@slack/bolt";',
  "workflows/draft/index.ts": 'import { agent } from "countersign";\nimport { z } from "zod";\nimport "./words.js";',
};

function check(files) {
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, folderWith({ ...SOUND, ...files })], {
    encoding: "utf8",
  });
  return [status, stderr.trim()];
}

test("imports that point the right way pass", () => {
  expect(check({})).toEqual([0, ""]);
});

test.each([
  ["src/workflow/x.ts", 'import { s } from "../slack/s.js";', "must not import src/slack/s.ts"],
  ["src/runtime/x.ts", 'import type {\n  A,\n} from "../agent/a.js";', "must not import src/agent/a.ts"],
  ["src/http/x.ts", 'const s = await import("../slack/s.js");', "must not import src/slack/s.ts"],
  ["src/store/x.ts", 'export * from "countersign";', "must not import countersign"],
  ["workflows/x.ts", 'import { w } from "../src/workflow/w.js";', "must not import src/workflow/w.ts"],
  ["src/novel/x.ts", "", "does not know"],
  ["src/workflow/w.ts", 'import "./w.js";', "A cycle: src/workflow/w.ts → src/workflow/w.ts"],
  ["src/workflow/w.ts", 'import { OpenAI } from "openai";', "would load openai, through src/workflow/w.ts"],
])("%s with %j is caught", (file, source, message) => {
  expect(check({ [file]: source })).toEqual([1, expect.stringContaining(message)]);
});
