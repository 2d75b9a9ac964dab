import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { pathOf, startPostgres } from "../../scripts/postgres.js";
import { parseConfig } from "../../src/cli/config.js";
import { loadWorkflows } from "../../src/cli/workflows.js";
import { offersOf } from "../../src/runtime/subcommands.js";
import { textOf } from "../../src/sandbox/slack/index.js";
import { commandsFor } from "../../src/slack/commands.js";
import { help } from "../../src/slack/views/runs.js";
import { countersign, folderWith, writeFiles } from "../cli/support.js";
import { blocks, read, spans } from "../docs/manual.js";
import { shellLines } from "../docs/shell.js";
import { collector } from "./support/collector.js";
import { COUNTERSIGN, execute, launch, ROOT } from "./support/process.js";
import { draftCycle, startSandbox } from "./support/sandbox.js";
import { workspace } from "./support/workspace.js";

const BUY = { "workflows/buy.ts": read("examples/workflows/subcommands.ts") };

/**
 * What a page's reader has at hand, if it is more than an empty folder. `fill` replaces placeholders and addresses,
 * `during` plays other people while a line runs, and `after` sees what it printed.
 */
const SETTINGS = {
  async "docs/api.md"() {
    const cwd = folderWith({
      "countersign.yml": "workflows: { approval: { policies: { production: { expireAfter: 4h } } } }",
      "deploy.sh": "#!/bin/sh\ntouch deployed",
    });
    chmodSync(join(cwd, "deploy.sh"), 0o755);
    const { url, as } = await startSandbox({ cwd });
    const ben = as("U0BEN");
    const fill = { "http://127.0.0.1:3000": url };
    return {
      cwd,
      fill,
      during: async (line) => /wait=| ask /.test(line) && ben.click(await ben.card(1), "Approve"),
      async after(line, stdout) {
        if (line.includes("Idempotency-Key")) fill.$ID = JSON.parse(stdout).id;
        if (line.includes(" ask ")) expect(existsSync(join(cwd, "deployed"))).toBe(true);
        if (!line.includes("wait=")) return;
        expect(JSON.parse(stdout).status).toBe("approved");
        await ben.message("*Approved*");
      },
    };
  },

  async "docs/audit.md"() {
    const sandbox = await startSandbox();
    await draftCycle(sandbox);
    const fill = { RUN: (await sandbox.server.logged("Run completed")).run };
    const after = (line, stdout) => line.endsWith("audit seal") && Object.assign(fill, { "SEQ:HASH": stdout.trim() });
    return { cwd: sandbox.cwd, fill, after };
  },

  "docs/command-line.md": () => ({ cwd: folderWith({ ...BUY, "new.csv": "desk,300\n" }) }),

  async "docs/observability.md"() {
    const { cwd } = await startedOnce();
    mkdirSync(join(cwd, "deploy/observability/prometheus"), { recursive: true });
    return { cwd, fill: { "http://127.0.0.1:4318": (await collector()).env.OTEL_EXPORTER_OTLP_ENDPOINT } };
  },

  async "docs/operations.md"() {
    const { cwd } = await startedOnce();
    return { cwd, fill: { "/backups": folderWith(), "2030-01-07": "$(date +%F)" } };
  },

  async "docs/replicas.md"() {
    const postgres = await startPostgres({ fsync: "off" });
    onTestFinished(postgres.remove);
    const psql = [pathOf("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", postgres.url];
    expect(await execute(psql, { input: blocks("sql")[0].text })).toMatchObject({ code: 0, stderr: "" });
    const { cwd, env } = await workspace();
    return { cwd, env, fill: { "db.internal": new URL(postgres.url).host } };
  },

  "docs/tutorial.md"() {
    const cwd = folderWith();
    const incident = { "workflows/incident.ts": read("examples/tutorial/incident.ts") };
    return { cwd, fill: { "/path/to/": "" }, after: (line) => line.endsWith("init") && writeFiles(cwd, incident) };
  },
};

async function startedOnce() {
  const sandbox = await startSandbox();
  await sandbox.server.stop();
  return sandbox;
}

/** An address that no setting has replaced is not the test's own. `manifest` only prints the one that it is given. */
function expectOwnAddresses(line, fill) {
  if (line.includes(" manifest ")) return;
  const others = Object.keys(fill).reduce((rest, placeholder) => rest.replaceAll(placeholder, "(filled)"), line);
  expect(others.match(/\S*:\/\/\S*/g)?.filter((address) => !address.includes("(filled)")) ?? []).toEqual([]);
}

/** Runs lines one after another, keeping what they export. package.test.ts has the real npx. */
function terminal(cwd, given) {
  const bin = folderWith({
    npx: '#!/bin/sh\nexec "$@"',
    countersign: `#!/bin/sh\nexec "${COUNTERSIGN.join('" "')}" "$@"`,
  });
  for (const name of ["npx", "countersign"]) chmodSync(join(bin, name), 0o755);
  let env = { PORT: "0", no_proxy: "127.0.0.1", PATH: `${bin}:${process.env.PATH}`, ...given };
  return async (line) => {
    if (/countersign start\b/.test(line)) {
      const server = launch(["bash", "-c", `exec env ${line}`], { cwd, env });
      await server.until(() => /sandbox is open|"msg":"Ready/.test(server.stderr + server.stdout));
      return { code: await server.stop(), stdout: server.stdout, stderr: server.stderr };
    }
    const script = `set -o pipefail; { ${line}; } && env -0 > "${bin}/env"`;
    const result = await execute(["bash", "-c", script], { cwd, env, input: "approve\n" });
    const exported = result.code === 0 ? readFileSync(join(bin, "env"), "utf8").matchAll(/([^=\0]+)=([^\0]*)/g) : [];
    env = { ...env, ...Object.fromEntries([...exported].map(([, name, value]) => [name, value])) };
    return result;
  };
}

test.each(blocks("sh"))("bash can read the block in $page (%#)", async ({ text }) => {
  expect(await execute(["bash", "-n"], { input: text })).toMatchObject({ code: 0, stderr: "" });
});

const toRun = shellLines.filter(({ treatment }) => treatment === "run");

test.each([...new Set(toRun.map(({ page }) => page))])("the commands in %s work", async (page) => {
  const { cwd = folderWith(), env, fill = {}, during, after } = (await SETTINGS[page]?.()) ?? {};
  const type = terminal(cwd, env);
  for (const { line } of toRun.filter((each) => each.page === page)) {
    expectOwnAddresses(line, fill);
    const filled = Object.entries(fill).reduce((text, [from, to]) => text.replaceAll(from, () => to), line);
    const succeeds = async () => {
      const { code, stdout, stderr } = await type(filled);
      expect(code, `${line}\n${stdout}\n${stderr}`).toBe(0);
      return stdout;
    };
    const [stdout] = await Promise.all([succeeds(), during?.(line)]);
    await after?.(line, stdout);
  }
});

describe("commands in running text", async () => {
  const overview = (await countersign("--help", { cwd: ROOT })).stdout;
  const builtIn = [...overview.split("WORKFLOW SUBCOMMAND")[0].matchAll(/^ {2}([a-z]+(?: [a-z]+)?)\b/gm)].map(
    ([, name]) => name,
  );
  const firstWords = builtIn.map((name) => name.split(" ")[0]);
  const optionsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];
  const optionsOf = (command) =>
    [command, ...offersOf(command)].flatMap(({ form }) => form.fields.map(({ name }) => `--${name}`));
  const slackCommands = async () =>
    commandsFor(await loadWorkflows(folderWith(BUY), parseConfig("countersign.yml", "")), {});

  /** Tables leave "countersign" out. */
  const lines = spans
    .map(({ text }) => text.replace(/^npx /, ""))
    .filter((text) => text.includes(" ") && ["countersign", ...firstWords].includes(text.split(" ")[0]))
    .map((text) => text.replace(/^countersign /, ""))
    .filter((line) => /^[a-z]/.test(line));

  test.each([...new Set(lines)])("countersign %s", async (line) => {
    const words = /^[a-z]+(?: [a-z]+\b)*/.exec(line)[0].split(" ");
    const family = builtIn.filter((name) => name.split(" ")[0] === words[0]);
    const name = words.slice(0, family.length === 0 ? 3 : family[0].split(" ").length).join(" ");
    if (family.length > 0 && name.includes(" ")) expect(family).toContain(name);
    const { stdout } = await countersign(`${name} --help`);
    expect(stdout).toContain("Usage: countersign");
    for (const option of optionsIn(line)) {
      // The parser names the first option that it does not know, before anything is done.
      const { stderr } = await countersign(`${name} ${option} x --never-an-option`);
      expect(stderr).toContain("There is no option --never-an-option");
    }
  });

  test("an option that stands alone belongs to some command", async () => {
    const helps = await Promise.all([...builtIn, "orders import"].map((name) => countersign(`${name} --help`)));
    const texts = [...helps.map(({ stdout }) => stdout), ...(await slackCommands()).flatMap(optionsOf)];
    const ofScripts = shellLines.filter(({ treatment }) => treatment !== "run").map(({ line }) => line);
    const endurance = read("test/endurance/main.ts").replace(/(\w+): z\./g, "--$1 ");
    // The last two stand for any option.
    const known = [...optionsIn([overview, ...texts, ...ofScripts, endurance].join(" ")), "--options", "--unit-name"];
    const alone = spans.filter(({ text }) => text.startsWith("--")).flatMap(({ text }) => optionsIn(text));
    expect(alone.filter((option) => !known.includes(option))).toEqual([]);
  });

  test("Slack has the commands and options that the manual types there", async () => {
    const commands = await slackCommands();
    const typed = [...spans.map(({ text }) => text), ...blocks("text").flatMap(({ text }) => text.split("\n"))];
    const orders = typed.flatMap((text) => text.match(/^\/countersign (?!help)[a-z-]+/) ?? []);
    expect(orders.filter((order) => !textOf(help(commands)).includes(order))).toEqual([]);
    for (const each of commands) {
      const options = typed.filter((text) => text.startsWith(`${each.command} `)).flatMap(optionsIn);
      expect(optionsOf(each)).toEqual(expect.arrayContaining(options));
    }
  });
});
