import Sqlite from "better-sqlite3";
import { modelFromEnv } from "../../src/agent/providers/from-env.js";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { startSlackApp } from "../../src/slack/app.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { WORKFLOWS } from "./company.js";
import { CREDENTIALS, SLOWEST_WRITE } from "./slack.js";
import { HOUR, MINUTE, never } from "./timeline.js";

/** The database with some of its methods replaced. */
const overlay = (db, methods) =>
  new Proxy(methods, { get: (_, name) => methods[name] ?? (db[name]?.bind ? db[name].bind(db) : db[name]) });

/**
 * The real app, one life after another. Once a life has ended, its database, timers and calls never answer again, and
 * the next begins only when all that it had in hand has run out.
 */
export class Server {
  host = "countersign.invalid";
  life;
  /** A second process on the same database, as the command line is. */
  visitor;
  #world;
  #visitorDb;
  #cancelRestart;

  constructor(world) {
    this.#world = world;
  }

  start() {
    const { timeline, database, settings, log, violate } = this.#world;
    this.#cancelRestart = undefined;
    const life = { dead: false, db: openSqlite(database, "driver"), unanswered: new Set() };
    life.clock = timeline.clock(life);
    this.life = life;
    this.#visitorDb ??= openSqlite(database, "visitor");
    this.visitor ??= new Runtime(new Engine(this.#visitorDb, { workflows: [], clock: timeline.clock() }));
    const say = (fields, message) =>
      life.dead || log(`log: ${message} ${fields.cause ?? ""} ${fields.err?.message ?? ""}`);
    startSlackApp({
      db: this.#mortal(life),
      credentials: CREDENTIALS,
      workflows: WORKFLOWS,
      settings,
      model: modelFromEnv(),
      // /research then takes sample market data. Slack, the model and Stripe are called as ever.
      rehearsal: true,
      clock: life.clock,
      log: { debug() {}, info: say, warn: say, error: say },
      onFatal: (error) => violate("the server keeps running", error.message),
    }).then(
      (app) => Object.assign(life, { app, runtime: new Runtime(app.engine) }),
      // A process that cannot write as it starts exits, and is started again.
      (error) =>
        error instanceof Sqlite.SqliteError ? this.crash("at start-up") : violate("the server starts", error.stack),
    );
  }

  /** Whether the process dies at this point. Higher `stakes` make that likelier. */
  crashes(point, stakes = 1, what = "") {
    const { chance, odds } = this.#world;
    if (!this.life.dead && chance.happens(odds.crash * stakes)) this.crash(point, what);
    return this.life.dead;
  }

  crash(point, what = "") {
    const { chance, timeline, log, count, odds } = this.#world;
    if (this.life.dead) return;
    count("stops", point);
    log(`THE PROCESS ENDS: ${point} ${what}`);
    this.#end();
    const longest = odds.crash === 0 ? 0 : Number(chance.weighted({ 3000: 20, [2 * MINUTE]: 3, [30 * HOUR]: 1 }));
    this.#cancelRestart = timeline.after(SLOWEST_WRITE + chance.between(1, longest + 1), () => this.start());
  }

  /** An orderly stop, which gives work under way a moment, and a new start. */
  async deploy() {
    const { life } = this;
    if (life.dead || !life.app) return;
    const { app } = life;
    life.app = life.runtime = undefined;
    this.#world.log("the server is told to stop");
    await app.close(this.#world.chance.pick([0, 100, 10_000]));
    if (!life.dead) this.crash("when told to");
  }

  /** Cuts a long downtime short. */
  hurry() {
    if (!this.#cancelRestart) return;
    this.#cancelRestart();
    this.#cancelRestart = this.#world.timeline.after(SLOWEST_WRITE + 1, () => this.start());
  }

  /** An HTTP request from Slack. Resolves with nothing if the process is not there to answer. */
  receive({ url, method, headers, body }) {
    const { life } = this;
    if (life.dead || !life.app) return undefined;
    return new Promise((resolve) => {
      const reply = {};
      const response = {
        writeHead: (status, head) => Object.assign(reply, { status, headers: head }),
        end: (text = "") => {
          response.headersSent = true;
          if (this.crashes("before an ack")) return;
          resolve({ ...reply, body: text });
          this.crashes("after an ack", 4);
        },
      };
      life.unanswered.add(resolve);
      life.app.requestListener({ method, url: url.pathname, headers, rawBody: Buffer.from(body) }, response);
    });
  }

  async close() {
    this.#end();
    await this.#visitorDb.close();
  }

  #end() {
    const { life } = this;
    if (life.dead) return;
    life.dead = true;
    for (const resolve of life.unanswered) resolve(undefined);
    life.db.close().catch(() => {});
  }

  #mortal(life) {
    const { chance, odds, timeline, count, log } = this.#world;
    const { db } = life;
    let [busyUntil, waiting, failures] = [0, 0, 0];
    const commit = async (statements) => {
      const stakes = statements.some(({ sql }) => sql.includes("INTO effects")) ? 6 : 1;
      if (this.crashes("before a commit", stakes)) return never();
      // A slow disk, or another writer's lock. Commits keep their order.
      if (chance.happens(odds.slowDisk)) busyUntil = Math.max(busyUntil, timeline.now + chance.between(1, 400));
      if (waiting > 0 || busyUntil > timeline.now) {
        waiting++;
        await life.clock.sleep(busyUntil - timeline.now);
        waiting--;
      }
      if (chance.happens(odds.disk * stakes)) failures = chance.pick([1, 1, 2, 6]);
      if (failures-- > 0 && odds.disk > 0) {
        count("commits", "failed");
        log(`a commit fails: ${statements[0]?.sql.slice(0, 24)}`);
        throw new Sqlite.SqliteError("database or disk is full", "SQLITE_FULL");
      }
      const failure = await db.commit(statements).catch((error) => error);
      if (this.crashes("after a commit", stakes)) return never();
      count("commits", failure?.name.toLowerCase() ?? "written");
      if (failure) throw failure;
    };
    return overlay(db, { commit, query: (...args) => (life.dead ? never() : db.query(...args)) });
  }
}
