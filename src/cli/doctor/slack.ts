import { WebClient } from "@slack/web-api";
import { pino } from "pino";
import { systemClock } from "../../runtime/clock.js";
import { NOT_IN_CHANNEL } from "../../runtime/reports/stalled.js";
import { type CallOptions, clientOptions, SlackApi } from "../../slack/api.js";
import type { Command, Installed } from "../../slack/commands.js";
import { badAppToken, type Credentials } from "../../slack/connection.js";
import { BAD_TOKEN, hasCause, slackError } from "../../slack/errors.js";
import { identify } from "../../slack/identify.js";
import type { Arguments, Method, Result } from "../../slack/methods.js";
import { People } from "../../slack/people.js";
import { compareScopes } from "../../slack/scopes.js";
import { namesIn, resolveNames, type SlackSettings } from "../../slack/settings.js";
import type { Env } from "../../workflow/env.js";
import { slackCredentials } from "../environment.js";
import { examineApprovers } from "./approvers.js";
import { type Examination, fault } from "./examination.js";

export interface Installation {
  settings: SlackSettings;
  workflows: Installed[];
  commands: Command[];
}

/** Slack's rate limits are counted by the minute. */
const PATIENCE = 90_000;
const NO_SLACK =
  "No SLACK_* variable is set, so only the sandbox runs. Set SLACK_BOT_TOKEN, and SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP mode).";

/** There is no queue here for a rate-limited call to go back to. */
class PatientApi extends SlackApi {
  override call<M extends Method>(method: M, args: Arguments<M>, options?: CallOptions): Promise<Result<M>> {
    return super.call(method, args, { ...options, patience: AbortSignal.timeout(PATIENCE) }).catch((error) => {
      if (!hasCause(error, "slack-unreachable")) throw error;
      return fault(`${error.message} Check the network, and SLACK_API_URL if it is set.`);
    });
  }
}

export async function examineSlack(exam: Examination, env: Env, installation?: Installation): Promise<void> {
  const skipRest = (need: string): void => exam.note("scopes, channels and approvers", "skipped", `They need ${need}.`);
  const credentials = await exam.attempt("Slack", () => slackCredentials(env) ?? fault(NO_SLACK));
  if (!credentials) return skipRest("Slack");

  const client = clientOptions(credentials.apiUrl, pino({ level: "silent" }));
  const api = new PatientApi(credentials.botToken, client, systemClock);
  const bot = await exam.attempt("bot token", () => identify(api));
  if (bot) exam.note("bot token", "ok", `It is ${bot.userId} in ${bot.url}`);
  await examineDelivery(exam, credentials, client);
  if (!bot || !installation) return skipRest(bot ? "the configuration" : "the bot token");

  await exam.attempt("scopes", () => examineScopes(exam, api, installation.commands));
  const unknown = new Set<string>();
  const settings = await exam.attempt("names", () =>
    resolveNames(api, installation.settings, AbortSignal.timeout(PATIENCE), ({ message }) => unknown.add(message)),
  );
  for (const message of unknown) exam.note("names", "failed", message);
  if (!settings) return exam.note("channels and approvers", "skipped", "They need the names.");
  for (const channel of namesIn(settings).filter((name) => /^[CG]/.test(name)))
    await exam.check(`channel ${channel}`, () => checkChannel(api, channel));
  await examineApprovers(exam, new People(api, systemClock, bot, settings.admins), { ...installation, settings });
}

async function examineDelivery(
  exam: Examination,
  credentials: Credentials,
  client: ReturnType<typeof clientOptions>,
): Promise<void> {
  if ("signingSecret" in credentials) {
    const advice = "Only a request from Slack can show that it is right. Type /countersign help.";
    return exam.note("signing secret", "skipped", advice);
  }
  await exam.check("app-level token", async () => {
    // The address is not dialled: a second socket would take events from a running server.
    await new WebClient(credentials.appToken, client).apps.connections.open().catch((cause) => {
      const error = slackError("apps.connections.open", undefined, cause);
      throw hasCause(error, BAD_TOKEN, "missing_scope") ? badAppToken(error.message) : error;
    });
    return "It opens Socket Mode.";
  });
}

async function examineScopes(exam: Examination, api: SlackApi, commands: Command[]): Promise<void> {
  const scopes = await compareScopes(api, commands);
  if (!scopes) return exam.note("scopes", "skipped", "Slack's answer had no x-oauth-scopes header.");
  if (scopes.problem) fault(scopes.problem);
  exam.note("scopes", "ok", `All ${scopes.needed.length} of the manifest's are granted.`);
}

async function checkChannel(api: SlackApi, id: string): Promise<string> {
  const { channel = {} } = await api.call("conversations.info", { channel: id }).catch((error) => {
    if (!hasCause(error, NOT_IN_CHANNEL)) throw error;
    return fault("Slack does not show it. Check the id; if it is private, type /invite @Countersign there.");
  });
  if (channel.is_archived) fault(`#${channel.name} is archived. Unarchive it, or configure another.`);
  if (!channel.is_member) fault(`Countersign is not in #${channel.name}. Type /invite @Countersign there.`);
  return `Countersign is in #${channel.name}.`;
}
