import { CountersignError } from "../workflow/errors.js";
import type { SlackApi } from "./api.js";
import { BAD_TOKEN, hasCause } from "./errors.js";
import type { Identity } from "./people.js";

/** Whose the bot token is. Throws if Slack refuses it, or if it is not a bot's. */
export async function identify(api: SlackApi): Promise<Identity> {
  const {
    user_id: userId,
    team_id: teamId,
    bot_id: botId,
    url = "",
  } = await api.call("auth.test", {}).catch((error) => {
    throw hasCause(error, BAD_TOKEN) ? badBotToken(error.message) : error;
  });
  if (!userId || !teamId || !botId) throw badBotToken("That token is not a bot's.");
  return { userId, teamId, url };
}

function badBotToken(problem: string): CountersignError {
  return new CountersignError(BAD_TOKEN, `${problem} SLACK_BOT_TOKEN must be the app's Bot User OAuth Token (xoxb-…).`);
}
