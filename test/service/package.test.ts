import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startSampleModel } from "../../src/sandbox/model/index.js";
import { folderWith, writeFiles } from "../cli/support.js";
import { execute, ROOT } from "./support/process.js";
import { draftCycle, startSandbox } from "./support/sandbox.js";

/** An install may have to compile a better-sqlite3 that is newer than the lock file's. */
const INSTALLING = { timeout: 20 * 60_000 };
const NPX = ["npx", "--no", "countersign"];

async function succeed(command, cwd, options = {}) {
  const { code, stdout, stderr } = await execute(command, { cwd, ...options });
  expect(code, `${command.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** The working tree as a repository of its own, so that building it disturbs no other test. */
async function snapshot() {
  const copy = folderWith();
  const files = await succeed(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT);
  for (const file of files.split("\0")) if (file && existsSync(ROOT + file)) cpSync(ROOT + file, join(copy, file));
  const git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Snapshot"]]) await succeed([...git, ...args], copy);
  return copy;
}

/** Offers the checkout's SQLite binary as a prebuilt one. Every install script still runs, and none has to compile. */
async function prebuiltSqlite() {
  const manifest = createRequire(import.meta.url).resolve("better-sqlite3/package.json");
  const { version } = JSON.parse(readFileSync(manifest, "utf8"));
  const folder = folderWith();
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await succeed(["tar", "-czf", join(folder, name), "build/Release/better_sqlite3.node"], dirname(manifest));
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}

async function installedFrom(source) {
  // Without a package.json, npm would install into the nearest folder above that has one.
  const cwd = folderWith({ "package.json": "{}" });
  await succeed(["npm", "install", "--no-audit", "--no-fund", source], cwd, { env: await prebuiltSqlite() });
  return cwd;
}

async function isFitToPublish(tarball) {
  await succeed(["npx", "--no", "--", "publint", "--strict", tarball], ROOT);
  await succeed(["npx", "--no", "--", "attw", "--profile", "esm-only", tarball], ROOT);

  const files = (await succeed(["tar", "-tzf", tarball], ROOT)).replace(/^package\//gm, "").split("\n");
  const strays = /(^|\/)(test|bench|examples|node_modules)\/|\.test\.|\.(db|sqlite|map|tgz)\b|(^|\/)\.env$/;
  // `countersign init` copies this one into a new project.
  expect(files.filter((file) => strays.test(file))).toEqual(["templates/workflows/announce.test.ts"]);
}

async function runsTheCycle(cwd, command) {
  const sandbox = await startSandbox({ cwd, command });
  expect(await draftCycle(sandbox)).toEqual([expect.stringContaining("Monday")]);
  expect((await fetch(`${sandbox.url}/main.js`)).status).toBe(200);
  await sandbox.server.stop();
  expect(sandbox.server.logs().at(-1).msg).toBe("Stopped");
}

/** These load their modules and fonts by path, in a worker thread. */
async function makesDocuments(cwd) {
  const script = `
    const { renderDocument } = await import("./node_modules/countersign/dist/workflows/draft/documents/index.js");
    for (const format of ["docx", "pdf"]) {
      const { content } = await renderDocument(format, { title: "Launch", text: "We launch 🚀", date: new Date() });
      console.log(Buffer.from(content).toString("latin1", 0, 2));
    }`;
  expect(await succeed([process.execPath, "--input-type=module", "--eval", script], cwd)).toBe("PK\n%P\n");
}

test(
  "the packed package is sound, and its app, the documented example and a new project work",
  INSTALLING,
  async () => {
    const source = await snapshot();
    symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
    // What running the app in a checkout leaves there.
    writeFiles(source, { ".env": "", "data/countersign.db": "", "data/sandbox.db": "" });
    const tarball = join(source, (await succeed(["npm", "pack", "--silent"], source)).trim().split("\n").at(-1));
    await isFitToPublish(tarball);
    const cwd = await installedFrom(tarball);
    await runsTheCycle(cwd, [...NPX, "start"]);
    await makesDocuments(cwd);

    const [, ...tools] = /npm (install --save-dev .*)/.exec(await succeed([...NPX, "init"], cwd))[0].split(" ");
    await succeed(["npm", ...tools, "--no-audit", "--no-fund"], cwd);
    await succeed(["npx", "--no", "--", "tsc"], cwd);
    expect(await succeed(["npx", "--no", "vitest", "run"], cwd)).toMatch(/2 passed/);

    const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
    rmSync(join(cwd, "workflows"), { recursive: true });
    writeFiles(cwd, {
      "workflows/announce.ts": fixture("announce.ts"),
      "example/announce.ts": fixture("announce.ts"),
      "example/without-slack.ts": fixture("without-slack.ts"),
      "example/package.json": '{ "type": "module" }',
      "example/tsconfig.json": '{ "compilerOptions": { "strict": true, "module": "nodenext", "types": ["node"] } }',
    });
    const model = await startSampleModel();
    onTestFinished(model.close);
    model.respondWith(() => "We launch on Monday.");
    const env = { OPENAI_BASE_URL: model.baseUrl, OPENAI_API_KEY: model.apiKey };
    const subject = { topic: "our launch", text: "We launch on Monday." };

    await succeed(["npx", "--no", "--", "tsc", "--project", "example"], cwd);
    const printed = await succeed([process.execPath, "example/without-slack.js"], cwd, { env });
    expect(JSON.parse(printed)).toEqual({ status: "waiting", subject, outputs: [], accepted: true });
    const rehearsed = await succeed([...NPX, "run", "announce", "our launch"], cwd, { env, input: "a\n" });
    expect(JSON.parse(rehearsed)).toEqual(subject);
  },
);

test("installed from a git URL, `npx countersign start` runs the cycle", INSTALLING, async () => {
  const cwd = await installedFrom(`git+${pathToFileURL(await snapshot())}`);
  await runsTheCycle(cwd, [...NPX, "start"]);
});

test("in a checkout, `npm start` runs the cycle, and an edit to a bundled workflow takes effect", async () => {
  const cwd = await snapshot();
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
  await succeed(["npm", "run", "build"], cwd);
  await runsTheCycle(cwd, ["npm", "start"]);

  const manifest = () =>
    execute([process.execPath, "dist/src/cli/main.js", "manifest"], { cwd, env: { JITI_DEBUG: "1" } });
  expect((await manifest()).stdout).not.toContain("[jiti]");
  const source = readFileSync(join(cwd, "workflows/draft/index.ts"), "utf8");
  writeFiles(cwd, { "workflows/draft/index.ts": source.replace(/description: "/, 'description: "Edited: ') });
  expect((await manifest()).stdout).toMatch(/\[jiti\].*Edited: /s);
});
