import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { peersInstalled, peersNode } from "./peers/install.js";

export const file = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Once the peers are installed, all that is measured runs on their Node, and on the SQLite module built for it. */
export function measuredNode() {
  return peersInstalled()
    ? { program: peersNode(), flags: ["--import", import.meta.resolve("./peers/one-sqlite.js")] }
    : { program: process.execPath, flags: [] };
}

/** Children get no other variables, so none of the caller's can switch an exporter on. */
export const QUIET_ENV = { NODE_ENV: "production", MASTRA_TELEMETRY_DISABLED: "1", LANGSMITH_TRACING: "false" };

/** Starts a measured process, which replies to each message with one of its own. */
export function startNode(args, { cwd, env, stdout = "inherit" } = {}) {
  const { program, flags } = measuredNode();
  const child = spawn(program, [...flags, ...args], {
    cwd,
    env: { ...QUIET_ENV, ...env },
    stdio: ["ignore", stdout, "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const died = async () => {
    throw new Error(`${args.join(" ")} ended with ${(await exited).find((how) => how !== null)}.`);
  };
  return {
    child,
    async ask(...message) {
      child.send(message, () => {});
      return (await Promise.race([once(child, "message"), died()]))[0];
    },
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
