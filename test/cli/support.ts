import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable, Writable } from "node:stream";
import { runCli } from "../../src/cli/cli.js";
import { tempDir } from "../support/runtime.js";

export function writeFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** A user's folder, removed after the test. */
export const folderWith = (files = {}) => writeFiles(tempDir(), files);

/** Runs a command line in this process, with nothing of the real environment. */
export async function countersign(line, { cwd = folderWith(), env = {}, input = "" } = {}) {
  const result = { stdout: "", stderr: "" };
  const into = (name) =>
    new Writable({
      write(chunk, _encoding, done) {
        result[name] += chunk;
        done();
      },
    });
  const shell = { cwd, env: { ...env }, stdin: Readable.from([input]), stdout: into("stdout"), stderr: into("stderr") };
  const code = await runCli(Array.isArray(line) ? line : line.split(" "), shell);
  return { ...result, code };
}

/** The source of a workflow with one step, whose body has `input` and `ctx`. */
export function oneStep(name, body = "ctx.output(input)", { input = "z.string()", head = "" } = {}) {
  return `import { executor, question, StepError, workflow } from "countersign";
import { z } from "zod";
${head}
const start = executor({ id: "only", input: ${input}, run: async (input, ctx) => { ${body}; } });
export default workflow({ name: "${name}", start }).build();
`;
}
