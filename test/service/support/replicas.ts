import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Pool } from "pg";
import { expect } from "vitest";
import { startPostgres } from "../../../scripts/postgres.js";
import { textOf } from "../../../src/sandbox/slack/index.js";
import { verdictOn } from "../../endurance/check.js";
import { jobIn, requestOn, runOn, startLoad } from "../../endurance/load.js";
import { startWorld } from "../../endurance/world.js";

const SERVICES = ["SLACK_API_URL", "OPENAI_BASE_URL", "STRIPE_API_URL"];

/** Three real processes on a PostgreSQL server of their own, which syncs its commits. */
export async function startReplicas(mode) {
  const postgres = await startPostgres({ max_connections: 200 });
  const admin = new Pool({ connectionString: postgres.url }).on("error", () => {});
  const world = await startWorld({ teams: 4, database: postgres.url, rateLimits: false });
  const { slack, stripe } = world;
  const listeners = [];
  /** What the replicas have sent to Slack, the model and Stripe. */
  const sent = [];
  /** Those that are up, as a load balancer's health checks would have it. */
  const replicas = new Set();
  let load = { commands: [], answers: [], idleMs: () => 0, stop() {} };

  async function listen(server) {
    listeners.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server.address().port;
  }

  async function tap(address, onSent) {
    const url = new URL(address);
    const port = Number(url.port);
    url.port = await listen(
      createServer((near) => {
        const far = connect(port, "127.0.0.1");
        near.on("data", onSent).pipe(far).pipe(near);
        near.on("error", () => far.destroy());
        far.on("error", () => near.destroy());
      }),
    );
    return url.href;
  }

  async function add() {
    const env = mode === "http" ? { SLACK_APP_TOKEN: undefined, SLACK_SIGNING_SECRET: slack.signingSecret } : {};
    for (const name of SERVICES)
      env[name] = await tap(world.env[name], (bytes) => sent.push({ replica, text: String(bytes) }));
    const replica = world.startServer([], { ...env, HOST: "127.0.0.1" });
    if (!(await replica.ready)) throw new Error(`A replica did not start: ${world.complaints}`);
    replicas.add(replica);
  }

  let turn = 0;
  async function balance(request, response) {
    const body = await buffer(request);
    const headers = Object.entries(request.headers).filter(([name]) => /^(?:x-slack|content-type)/.test(name));
    const targets = r.isForAll(String(body)) ? [...replicas] : [[...replicas][turn++ % replicas.size]];
    const answers = await Promise.all(
      targets.map(({ url }) => fetch(`${url}/slack/events`, { method: "POST", headers, body })),
    );
    const worst = answers.find(({ ok }) => !ok) ?? answers[0];
    const text = await worst.text();
    response.writeHead(worst.status, { "content-type": worst.headers.get("content-type") ?? "text/plain" }).end(text);
  }

  // The app paces itself to 50 updates a minute between all replicas, which would leave them idle.
  const unpace = setInterval(
    () => admin.query("DELETE FROM countersign.records WHERE collection = '(paces)'").catch(() => {}),
    250,
  );

  const r = {
    ...world,
    world,
    postgres,
    replicas,
    add,
    sql: async (text, ...params) => (await admin.query(text, params)).rows,
    /** In HTTP mode: whether a request goes to every replica, and not to the next in turn. */
    isForAll: (_body) => false,
    /** The replica that last sent all of these words in one request. */
    senderOf: (...words) => sent.findLast(({ text }) => words.every((word) => text.includes(word))).replica,

    /** Sets all teams but the first to work. */
    beginLoad() {
      const { commands, answers } = load;
      load = startLoad({ ...world, teams: world.teams.slice(1) }, { pauseMs: 300, isAway: () => false });
      load.commands.push(...commands);
      load.answers.push(...answers);
    },
    nextJob: () => load.commands.length + 1,
    async start(workflow, { channel, requesters: [by] } = world.teams[0]) {
      const command = { job: r.nextJob(), by, workflow };
      const { job } = command;
      load.commands.push(command);
      stripe.charge(`ch_${job}`, 100_000, { order: `ORD-${job}` });
      const text = workflow === "refund" ? `/refund order ORD-${job} is broken, refund $10` : `/draft job${job}`;
      command.acked = (await slack.as(by).command(channel, text)).acked;
      return { job, channel, acked: command.acked };
    },
    cardsOf: ({ job, channel }) => slack.messages(channel).filter((each) => runOn(each) && jobIn(textOf(each)) === job),
    /** The job's card, once it has the buttons of this version. */
    card: (started, version = 1) =>
      slack.until(() => r.cardsOf(started).find((card) => requestOn(card)?.endsWith(`.${version}`))),
    approved: (started) => slack.until(() => r.cardsOf(started).find((card) => textOf(card).includes("Approved"))),
    /** Has the first approver of the card's team act. Resolves with whether that was acknowledged. */
    async answer(card, decision, act) {
      const [by] = world.teams.find(({ channel }) => channel === card.channel).approvers;
      const answer = { run: runOn(card), by, decision };
      load.answers.push(answer);
      answer.acked = (await act(slack.as(by))).acked;
      return answer.acked;
    },
    approve: (card) => r.answer(card, "approve", (person) => person.click(card, "Approve")),
    reply: (card) => r.answer(card, "revise", (person) => person.reply(card.channel, card.ts, "Make it shorter")),
    auditOf: async (card) =>
      (await r.sql("SELECT kind FROM countersign.audit WHERE run_id = $1 ORDER BY seq", runOn(card))).map(
        ({ kind }) => kind,
      ),

    /** Resolves when the model is next asked about this job, with the way to let it answer. */
    holdModel: (job) =>
      new Promise((asked) => {
        world.beforeWriting = (name) => {
          if (name !== `job${job}`) return undefined;
          world.beforeWriting = () => {};
          return new Promise(asked);
        };
      }),
    /** Resolves with the exit code. */
    async end(replica, signal) {
      replicas.delete(replica);
      replica.child.kill(signal);
      return (await once(replica.child, "exit"))[0];
    },
    /** Returns the way to wake it. */
    freeze(replica) {
      replicas.delete(replica);
      replica.child.kill("SIGSTOP");
      return () => {
        replica.child.kill("SIGCONT");
        replicas.add(replica);
      };
    },
    async untilAllSay(status) {
      for (const { url } of replicas) while ((await fetch(`${url}/readyz`)).status !== status) await delay(50);
    },
    async verdict() {
      await load.stop();
      // A run that could not be saved stalls, and goes on by itself a few seconds later.
      const unsettled = () =>
        r.sql("SELECT status, stall FROM countersign.runs WHERE status IN ('running', 'stalled')");
      await expect.poll(unsettled, { timeout: 50_000, interval: 250 }).toEqual([]);
      return verdictOn(world, load, { patienceMs: 60_000 });
    },
    async close() {
      clearInterval(unpace);
      await load.stop();
      await world.close();
      for (const listener of listeners) listener.close();
      await admin.end();
      await postgres.remove();
    },
  };

  try {
    if (mode === "http") {
      const balancer = createHttpServer((request, response) =>
        balance(request, response).catch(() => response.writeHead(502).end()),
      );
      slack.deliverTo(`http://127.0.0.1:${await listen(balancer)}`);
    }
    // Together, on an empty database, so that their migrations race.
    await Promise.all([add(), add(), add()]);
  } catch (error) {
    await r.close();
    throw error;
  }
  return r;
}
