import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { Agent, request } from "node:http";
import Sqlite from "better-sqlite3";
import { closedLoop, inTempDir, interleaved, percentile, report } from "./measure.js";
import { file } from "./node.js";
import { QUICK } from "./options.js";
import { configure, databaseIn, MAIN, withServer } from "./server.js";
import { atLeast, under } from "./targets.js";

const SENDERS = 50;
const WARM_UP = QUICK ? 100 : 1000;
const COMMANDS = QUICK ? 300 : 3000;

export function sendCommand(url, agent, secret, n) {
  const fields = { command: "/draft", text: `topic ${n}`, user_id: "U0ANA", team_id: "T0", channel_id: "C0GENERAL" };
  const body = new URLSearchParams({ ...fields, trigger_id: `trigger-${n}`, response_url: `${url}/unused` }).toString();
  const time = Math.floor(Date.now() / 1000);
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": time,
    "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${time}:${body}`).digest("hex")}`,
  };
  return new Promise((resolve, reject) => {
    const answered = (response) =>
      response
        .resume()
        .on("end", response.statusCode === 200 ? resolve : () => reject(new Error(`HTTP ${response.statusCode}`)));
    request(`${url}/slack/events`, { method: "POST", headers, agent }, answered).on("error", reject).end(body);
  });
}

function timed(args, { stores }) {
  return inTempDir(async (cwd) => {
    configure(cwd);
    const { rate, times } = await withServer({ cwd, args }, async ({ url, slack }) => {
      const agent = new Agent({ keepAlive: true });
      const send = (n) => sendCommand(url, agent, slack.signingSecret, n);
      await closedLoop(WARM_UP, SENDERS, (n) => send(COMMANDS + n));
      return closedLoop(COMMANDS, SENDERS, send);
    });
    if (stores) assertAllStored(databaseIn(cwd));
    return { "acks/s": rate, "p50 ms": percentile(times, 0.5), "p99 ms": percentile(times, 0.99) };
  });
}

/**
 * The server was killed outright, so this holds only if every command was stored before its ack. It reads the table,
 * since no command lists what has yet to be acted on.
 */
function assertAllStored(path) {
  const db = new Sqlite(path);
  assert.equal(db.prepare("SELECT count(*) FROM inbox").pluck().get(), WARM_UP + COMMANDS);
  db.close();
}

export async function acks() {
  const sides = await interleaved({
    Countersign: () => timed([MAIN, "start"], { stores: true }),
    "Bare Bolt": () => timed([file("bare-bolt.js")], { stores: false }),
  });
  report(`Acks of /draft in HTTP mode, ${SENDERS} senders at once, while the drafts are being written`, sides);
  const { Countersign: ours, "Bare Bolt": bare } = sides;
  return [
    under("Acks, 99th percentile", 50, " ms", ours["p99 ms"]),
    atLeast("Acks a second, against bare Bolt", 1 / 3, "×", ours["acks/s"] / bare["acks/s"]),
  ];
}
