import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { interleaved, median, report } from "./measure.js";
import { file, measuredNode, QUIET_ENV } from "./node.js";
import { atMost } from "./targets.js";

const PROCESSES = 5;

/** With no flags: they would slow every import down. */
async function timed(folder, specifier, name) {
  const script = `
    const began = performance.now();
    if (!(await import("${specifier}")).${name}) process.exit(1);
    process.stdout.write(String(performance.now() - began));`;
  const options = { cwd: file(folder), env: QUIET_ENV };
  const once = () => promisify(execFile)(measuredNode().program, ["--input-type=module", "-e", script], options);
  const times = [];
  while (times.length < PROCESSES) times.push(Number((await once()).stdout));
  return { ms: median(times) };
}

export async function imports() {
  const sides = await interleaved({
    Countersign: () => timed("..", "countersign", "openRuntime"),
    LangGraph: () => timed("peers", "@langchain/langgraph", "StateGraph"),
  });
  report("Importing the library in a new process (LangGraph without its SQLite saver)", sides);
  return [atMost("Import time, against LangGraph's", 0.5, "×", sides.Countersign.ms / sides.LangGraph.ms)];
}
