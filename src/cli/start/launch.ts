import type { RequestListener } from "node:http";
import type { ApiOptions } from "../../http/api/api.js";
import type { Logger } from "../../runtime/options.js";
import type { SlackApp, SlackAppOptions } from "../../slack/app.js";
import { permalink, postName } from "../../slack/post-names.js";
import type { Database } from "../../store/database.js";
import { openDatabase } from "../../store/open.js";
import { findPost } from "../../store/posts.js";
import type { Config } from "../config.js";
import { locate } from "../environment.js";
import { PACKAGE } from "../package.js";
import type { Shell } from "../shell.js";
import type { Lifetime } from "./lifetime.js";

/** Short enough that `docker stop`, which waits ten seconds, never has to kill. */
const GRACE = 8000;

/** What the sandbox and the real thing are both started with. */
export interface Launch {
  shell: Shell;
  config: Config;
  log: Logger;
  lifetime: Lifetime;
  scrape?: ApiOptions["scrape"];
}

interface AppOptions
  extends Omit<SlackAppOptions, "settings" | "prices" | "limits" | "log" | "onFatal">,
    Pick<ApiOptions, "defaultChannel"> {
  /** Where a message can be opened. Default: its permalink in Slack. */
  linkTo?(channel: string, ts: string): string;
}

/** Comes before the port is opened, so that a second process is refused for the reason that matters. */
export async function lockDatabase({ shell, lifetime }: Launch, location: string): Promise<Database> {
  const db = await openDatabase(locate(shell.cwd, location), "driver");
  lifetime.defer(() => db.close());
  return db;
}

export async function launchApp(
  { shell: { env }, config: { settings, prices, limits }, log, lifetime, scrape }: Launch,
  { defaultChannel, linkTo, ...options }: AppOptions,
): Promise<SlackApp & { api?: RequestListener }> {
  // Bolt takes a while to load, and health is answered meanwhile.
  const { startSlackApp } = await import("../../slack/app.js");
  const { apiApp } = await import("../../http/app.js");
  // The library loads this at the first model call, which here would keep Slack's requests waiting.
  await import("openai");
  let api: RequestListener | undefined;
  const attach: SlackAppOptions["attach"] = ({ engine, closing, bot }) => {
    const cardUrl: ApiOptions["cardUrl"] = async (runId, card) => {
      const post = await findPost(engine.db, runId, postName.card(card));
      if (post?.ts) return linkTo?.(post.channel, post.ts) ?? permalink(bot.url, post.channel, post.ts);
    };
    const { stalledAfter } = settings;
    api = apiApp({ engine, closing, stalledAfter, env, version: PACKAGE.version, defaultChannel, cardUrl, scrape });
  };
  const app = await startSlackApp({ ...options, settings, prices, limits, log, attach, onFatal: lifetime.fail });
  lifetime.defer(() => app.close(GRACE));
  return { ...app, api };
}
