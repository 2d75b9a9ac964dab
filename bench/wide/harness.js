import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { file, measuredNode, QUIET_ENV, startNode } from "../node.js";
import { databaseIn, MAIN } from "../server.js";
import { slowestAckDuring } from "./trickle.js";

/** Does one of jobs.js on the folder's database, and kills its process. */
export async function job(name, { cwd, size, profile }, options) {
  const child = startNode([file("wide/jobs.js")], { cwd });
  try {
    return await child.ask(name, { size, profile, database: databaseIn(cwd), ...options });
  } finally {
    await child.stop();
  }
}

/** What the server uses while `work` goes on, and how long Slack has to wait for it. */
export async function watching({ usage, slack }, { profile }, work) {
  await usage("watch", profile);
  const ackMs = await slowestAckDuring(slack, work);
  return { ...(await usage("figures")), ackMs };
}

/** A command from cold. No ack waits for its event loop, so it has no pauses to report. */
export async function command({ cwd }, ...args) {
  const { program, flags } = measuredNode();
  const { stdout, stderr } = await promisify(execFile)(
    program,
    [...flags, "--import", import.meta.resolve("./at-exit.js"), MAIN, ...args],
    { cwd, env: { ...QUIET_ENV, DATABASE_URL: databaseIn(cwd) }, maxBuffer: 2 ** 30 },
  );
  return { stdout, figures: JSON.parse(stderr.split("\n").at(-1)) };
}

/** Adds one of workflows.js to the folder's own. */
export function install({ cwd }, name) {
  const put = (name, text) => writeFileSync(join(cwd, "workflows", name), text);
  mkdirSync(join(cwd, "workflows"), { recursive: true });
  put("_work.js", readFileSync(file("work.js")));
  put("_all.js", readFileSync(file("wide/workflows.js"), "utf8").replace("../work.js", "./_work.js"));
  put(`${name}.js`, `import { WORKFLOWS } from "./_all.js";\nexport default WORKFLOWS.${name}();`);
}

export async function newToken(trial) {
  return (await command(trial, "tokens", "create", "bench", "--scope", "admin")).stdout.trim();
}

export function client({ url }, token) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  async function send(path, body) {
    const response = await fetch(url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }
  return { send, json: async (path, body) => (await send(path, body)).json() };
}
