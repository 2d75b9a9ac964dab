import { type Clock, systemClock } from "../runtime/clock.js";
import { Engine } from "../runtime/engine.js";
import { holdRestoredRuns } from "../runtime/hold.js";
import type { Logger, RuntimeOptions } from "../runtime/options.js";
import type { Database } from "../store/database.js";
import { backoff } from "../workflow/duration.js";
import { type CountersignError, StepError } from "../workflow/errors.js";
import { clientOptions, SlackApi } from "./api.js";
import { commandsFor, type Installed } from "./commands.js";
import { type Connection, type Credentials, connect } from "./connection.js";
import type { Desk } from "./desk.js";
import { isRefusal } from "./errors.js";
import { SlackFiles } from "./files.js";
import { identify } from "./identify.js";
import { handle } from "./in/handle.js";
import { catchUp, sweep } from "./in/sweep.js";
import { postSealDaily } from "./out/alerts.js";
import { deliver } from "./out/deliver.js";
import { Poster } from "./out/poster.js";
import { recallPublications } from "./out/published-before.js";
import { slackPublisher } from "./out/publisher.js";
import { pacesIn } from "./pace-book.js";
import { People } from "./people.js";
import { resolveNames, type SlackSettings } from "./settings.js";

export interface SlackAppOptions extends Pick<RuntimeOptions, "model" | "prices" | "limits" | "rehearsal" | "clock"> {
  db: Database;
  credentials: Credentials;
  workflows: readonly Installed[];
  settings: SlackSettings;
  label?: string;
  log: Logger;
  /** Is called before any stored work is taken up, for what else is served on the same engine. */
  attach?(desk: Desk): void;
  /** Slack has refused us for good, and the process should end. */
  onFatal(error: CountersignError): void;
}

export interface SlackApp extends Pick<Connection, "requestListener" | "isReady"> {
  engine: Engine;
  desk: Desk;
  /** What keeps a connected app from working. */
  trouble(): "database" | "Slack token" | undefined;
  replaceWorkflows(workflows: readonly Installed[]): Promise<void>;
  /** Stops listening, gives work under way `graceMs` to finish, and closes the database. */
  close(graceMs: number): Promise<void>;
}

/** Connects to Slack and drives the database's runs. While Slack cannot be reached, it waits. */
export async function startSlackApp(options: SlackAppOptions): Promise<SlackApp> {
  const {
    db,
    credentials,
    workflows,
    label,
    log,
    onFatal,
    attach,
    settings: written,
    clock = systemClock,
    ...services
  } = options;
  const closing = new AbortController();
  const { signal } = closing;
  const commands = commandsFor(workflows, written.workflows);
  const client = clientOptions(credentials.apiUrl, log);
  const api = new SlackApi(credentials.botToken, client, clock, db.fleet && pacesIn(db));
  const bot = await onceSlackAnswers(() => identify(api), clock, log);
  const settings = await onceSlackAnswers(() => resolveNames(api, written, signal), clock, log);

  const people = new People(api, clock, bot, settings.admins);
  const poster = new Poster(db, api, clock, bot.userId, (mail) => engine.outbox.put(mail));
  const files = new SlackFiles(api, credentials);
  const engine: Engine = new Engine(db, {
    ...services,
    workflows,
    settings: settings.workflows,
    timeZone: settings.timeZone,
    workingDays: settings.workingDays,
    retainFor: settings.retainFor,
    directory: people,
    publisher: slackPublisher(poster, files, recallPublications(db, api, bot.userId)),
    clock,
    log,
  });
  const desk: Desk = { engine, api, files, poster, people, bot, settings, commands, closing: signal, label };

  // Before anything that could touch a run is connected.
  await holdRestoredRuns(engine);
  attach?.(desk);
  engine.catchUp = (runId, card) => catchUp(desk, runId, card);
  engine.onSeal = (seal) => postSealDaily(desk, seal);

  const sweeps = await engine.replicas.queue("sweeps", 1, async () => {
    await sweep(desk, signal).catch((error) => {
      // The engine reports the database's trouble once, and the sweep is made again when that is over.
      if (!signal.aborted && !engine.db.trouble) log.error({ err: error }, "The sweep for missed replies failed");
    });
  });
  engine.onRecovered = () => sweeps.kick("all");
  api.onTrouble = (trouble) => log.error({}, trouble);
  const connection = await connect(desk, credentials, client, {
    onConnected: () => sweeps.kick("all"),
    onFatal,
    signal,
  });
  await engine.inbox.open((mail, done) => handle(desk, mail, done));
  await engine.outbox.open((mail, done) => deliver(desk, mail, done));
  await engine.drive();

  return {
    engine,
    desk,
    requestListener: connection.requestListener,
    isReady: () => !signal.aborted && connection.isReady(),
    trouble: () => (db.trouble ? "database" : api.trouble ? "Slack token" : undefined),
    replaceWorkflows(next) {
      desk.commands = commandsFor(next, settings.workflows);
      return engine.replaceWorkflows(next);
    },
    async close(graceMs) {
      closing.abort();
      void sweeps.stop();
      await connection.close();
      await engine.close(graceMs);
    },
  };
}

async function onceSlackAnswers<T>(ask: () => Promise<T>, clock: Clock, log: Logger): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof StepError) || isRefusal(error)) throw error;
      log.warn({}, `${error.message} Trying again.`);
      await clock.sleep(Math.max(error.retryAfterMs, Math.min(backoff(failures), 30_000)));
    }
  }
}
