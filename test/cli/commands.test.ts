import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { countersign, folderWith } from "./support.js";

test.each(["--help", "help", "runs resume --help"])("%s lists the commands", async (line) => {
  expect(await countersign(line)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("runs resume ID --from N"),
  });
});

test.each([
  ["doctor --help", /^Usage: countersign doctor\n.*--json/s],
  ["help runs retry", /^Usage: countersign runs retry ID\n.*--repeat-effect /s],
  ["runs -h", /^Usage: countersign runs COMMAND\n.*runs cancel ID/s],
  ["run draft --help", /^Usage: countersign run NAME/],
  ["orders import --help", /^Usage: countersign orders import FILE.*--date-order … .*dmy/s],
  ["orders show A-1 --help", /^Usage: countersign orders show ID/],
])("%s helps with that command alone", async (line, text) => {
  const { code, stdout } = await countersign(line);
  expect([code, stdout]).toEqual([0, expect.stringMatching(text)]);
  expect(stdout).not.toContain("manifest");
});

test("each command's help names exactly the options that it takes", async () => {
  const overview = (await countersign("--help")).stdout.split("WORKFLOW SUBCOMMAND")[0];
  const commands = overview.match(/(?<=^ {2})[a-z]+( [a-z]+)?/gm).filter((name) => name !== "run");
  expect(commands).toContain("tokens revoke");
  const optionsIn = (text) => [...new Set(text.match(/--[a-z-]+/g))].sort();
  for (const name of commands) {
    const page = (await countersign(`${name} --help`)).stdout.match(/^(Usage| {2}-).*/gm).join("\n");
    const taken = (await countersign(`${name} --zzzzzzzzzz`)).stderr.replace(/--z+|--help/g, "");
    // "restore --hold" is read apart from "restore FILE".
    expect([name, optionsIn(page.replace("--hold", ""))]).toEqual([name, optionsIn(taken)]);
  }
});

test.each([
  ["draft our launch", 'write "countersign run draft …"'],
  ["runs --status wating", 'Did you mean "waiting"?'],
  ["strat", 'Did you mean "start"?'],
  ["runs lsit", 'Did you mean "list"?'],
  ["runs list --staled", 'There is no option --staled. Did you mean "--stalled"? See countersign runs list --help.'],
  ["runs list --status wating", 'Did you mean "waiting"?'],
  ["runs list --limit 0", "--limit takes a whole number from 1 up"],
  ["runs list --limit", "argument missing"],
  ["runs list --stalled --status waiting", "either --stalled or --status"],
  ["runs show", "ID is missing"],
  ["runs cancel a b", '"b" is one argument too many'],
  ["runs resume a", "--from is missing"],
  ["run", "NAME is missing"],
  ["manifest --url example.com", "https://"],
])("%s is refused on one line", async (line, message) => {
  const { code, stdout, stderr } = await countersign(line);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(/^countersign: .*\n$/)]);
  expect(stderr).toContain(message);
});

test("graph prints Mermaid or DOT", async () => {
  expect((await countersign("graph draft")).stdout).toMatch(/^flowchart.*rewrite/s);
  expect((await countersign("graph draft --dot")).stdout).toMatch(/^digraph.*rewrite/s);
  expect((await countersign("graph darft")).stderr).toContain('Did you mean "draft"?');
});

describe("init", () => {
  test("makes a folder whose workflow runs, and whose .env is private", async () => {
    const cwd = folderWith();
    expect((await countersign("init", { cwd })).stdout).not.toMatch(/Kept|Add \.env/);
    const { code, stdout } = await countersign("run announce our launch", { cwd, input: "shorter\na\n" });
    expect([code, stdout]).toEqual([0, expect.stringContaining("our launch")]);
    expect(statSync(join(cwd, ".env")).mode & 0o077).toBe(0);
  });

  test("overwrites nothing, and warns if .env could be committed", async () => {
    const mine = { "package.json": "{}", ".gitignore": "dist\n", "workflows/announce.ts": "// mine", ".env": "A=1" };
    const cwd = folderWith(mine);
    const { stdout } = await countersign("init", { cwd });
    for (const [name, text] of Object.entries(mine)) expect(readFileSync(join(cwd, name), "utf8")).toBe(text);
    expect(stdout).toMatch(/Kept +package\.json\nCreated +countersign\.yml.*Add \.env and data\//s);
  });
});
