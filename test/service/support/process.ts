import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The built command line. `npm run test:service` and `npm run test:browser` build it first. */
export const COUNTERSIGN = [process.execPath, `${ROOT}dist/src/cli/main.js`];

const OUR_VARIABLES =
  /^(SLACK_|STRIPE_|OPENAI_|AZURE_|OLLAMA_|MODEL_|COUNTERSIGN_|OTEL_|VITEST|npm_(?!config_)|(DATABASE_URL|HOST|PORT|LOG_LEVEL)$)/;

/** A child process that sees none of the developer's own tokens, and is killed with its children when the test ends. */
export function launch([file, ...args], { cwd, env = {} }) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUR_VARIABLES.test(name)));
  const child = spawn(file, args, { cwd, env: { ...inherited, ...env }, detached: true });
  const changes = new EventEmitter();
  let closed = false;
  const running = {
    child,
    stdout: "",
    stderr: "",
    /** Resolves with the exit code, once everything that it started has ended too. */
    exited: once(child, "close").then(([code]) => {
      closed = true;
      changes.emit("change");
      return code;
    }),
    logs: () => running.stdout.match(/^\{.*\}(?=\n)/gm)?.map((line) => JSON.parse(line)) ?? [],
    /** Resolves with the first truthy value, read again after each piece of output. */
    async until(read) {
      for (;;) {
        const value = read();
        if (value) return value;
        if (closed) throw new Error(`The process has ended:\n${running.stdout}\n${running.stderr}`);
        await once(changes, "change");
      }
    },
    logged: (text, nth = 1) => running.until(() => running.logs().filter(({ msg }) => msg.includes(text))[nth - 1]),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return running.exited;
    },
  };
  // A quick command can end before its input is written. Its exit code still tells how it went.
  child.stdin.on("error", (error) => {
    if (error.code !== "EPIPE") throw error;
  });
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
      changes.emit("change");
    });
  }
  onTestFinished(async () => {
    try {
      if (!closed) process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    await running.exited;
  });
  return running;
}

/** Runs a command to its end. */
export async function execute(command, { input = "", ...options }) {
  const running = launch(command, options);
  running.child.stdin.end(input);
  const code = await running.exited;
  return { code, stdout: running.stdout, stderr: running.stderr };
}
