import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/cli/config.js";
import { loadWorkflows } from "../../src/cli/workflows.js";
import { StepError } from "../../src/index.js";
import { countersign, folderWith, oneStep, writeFiles } from "./support.js";

const BUNDLED = ["draft", "refund", "research", "brief", "approval"];

const load = (cwd) => loadWorkflows(cwd, loadConfig({ cwd, env: {} }));
const ownIn = async (cwd) => (await load(cwd)).slice(BUNDLED.length);
const namesIn = async (cwd) => (await load(cwd)).map(({ graph }) => graph.name);

test.each([
  ["no package.json", {}],
  ["a CommonJS package", { "package.json": '{ "type": "commonjs" }' }],
  ["an ES module package", { "package.json": '{ "type": "module" }' }],
])("files and folders load with nothing installed, in %s", async (_name, files) => {
  const cwd = folderWith({
    ...files,
    "workflows/a.ts": oneStep("typed", "ctx.output(word as string)", { head: 'import { word } from "./words.js";' }),
    "workflows/b.js": oneStep("plain", "ctx.output(late)", { head: "const late = await Promise.resolve(1);" }),
    "workflows/c/index.ts": oneStep("folder", "ctx.output(word)", { head: 'import { word } from "../words";' }),
    "workflows/words.ts": 'export const word: string = "hello";',
    "workflows/a.test.ts": 'throw new Error("a test was loaded");',
    "workflows/_shared.ts": "export default 1;",
    "workflows/notes.md": "# Notes",
    "workflows/prompts/writer.txt": "Write.",
  });
  expect(await namesIn(cwd)).toEqual([...BUNDLED, "typed", "plain", "folder"]);
  expect((await countersign("run folder x", { cwd })).stdout).toBe("hello\n");
});

test("a workflow gets the running app's classes, even beside another installed copy", async () => {
  const cwd = folderWith({
    "package.json": '{ "type": "module" }',
    "node_modules/countersign/index.js": 'throw new Error("the other copy was loaded");',
    "workflows/fails.js": oneStep("fails", 'throw new StepError("closed", "The shop is closed.")'),
  });
  const [{ graph }] = await ownIn(cwd);
  await expect(graph.start.run("x", {})).rejects.toBeInstanceOf(StepError);
});

test("each load reads the files afresh, and a shared helper runs once in it", async () => {
  const user = (name) => oneStep(name, "ctx.output(mark)", { head: 'import { mark } from "./mark.js";' });
  const mark = (word) => `export const mark = "${word} " + Math.random();`;
  const cwd = folderWith({
    "workflows/a.ts": user("a"),
    "workflows/z.ts": user("z"),
    "workflows/mark.ts": mark("old"),
  });
  const marks = async () => Promise.all((await ownIn(cwd)).map(async (each) => (await each.run("x")).outputs[0]));
  const [first, second] = await marks();
  expect([first, second]).toEqual([expect.stringMatching(/^old/), first]);
  writeFiles(cwd, { "workflows/mark.ts": mark("new") });
  expect((await marks())[0]).toMatch(/^new/);
});

test("a bundled workflow can be replaced or switched off", async () => {
  const cwd = folderWith({ "workflows/mine.ts": oneStep("draft", 'ctx.output("mine")') });
  expect((await countersign("run draft x", { cwd })).stdout).toBe("mine\n");

  const off = folderWith({ "countersign.yml": "workflows: { draft: { enabled: false } }" });
  const { features } = parse((await countersign("manifest", { cwd: off })).stdout);
  expect(features.slash_commands.map(({ command }) => command)).toEqual([
    "/refund",
    "/research",
    "/brief",
    "/countersign",
  ]);
  expect((await countersign("run draft x", { cwd: off })).stderr).toContain('"draft" is switched off');
});

test.each([
  ["a syntax error", "const a = ;", /Unexpected token.*b\.ts:1:10/],
  ["a missing package", 'import "left-out";', /Cannot find module 'left-out'$/],
  ["a throw", 'throw new Error("no key");', /no key$/],
  ["no .build()", oneStep("b").replace(".build()", ""), /End it with \.build\(\)/],
  ["another default export", "export default 1;", /is not a workflow/],
  ["a bad graph", oneStep("two words"), /not a valid name/],
  ["a mistyped port", oneStep("b").replace(".build()", ".edge(start.approve, start)"), /must start at an executor/],
  ["an edge to nothing", oneStep("b").replace(".build()", ".edge(start)"), /must be a step/],
  ["a name that is taken", oneStep("a"), /a\.ts already has a workflow named "a"/],
])("a file with %s is named, with the reason, on one line", async (_name, source, reason) => {
  const cwd = folderWith({ "workflows/a.ts": oneStep("a"), "workflows/b.ts": source });
  const { code, stderr } = await countersign("graph a", { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^countersign: workflows.b\.ts cannot be loaded: .*\n$/)]);
  expect(stderr.trim()).toMatch(reason);
});

test("a workflow that is not its file's default export is not found, and the error says where to put it", async () => {
  const cwd = folderWith({ "workflows/a.ts": oneStep("mine").replace("export default", "export const mine =") });
  expect((await countersign("graph mine", { cwd })).stderr).toContain("the default export of a file in workflows/");
});
