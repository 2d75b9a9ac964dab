import { stringify } from "yaml";
import { SLACK_EVENTS } from "../../http/routes.js";
import { commandsFor } from "../../slack/commands.js";
import { manifestFor } from "../../slack/manifest.js";
import { misuse, readArguments, TEXT } from "../arguments.js";
import { loadConfig } from "../config.js";
import { type Command, write } from "../shell.js";
import { loadWorkflows } from "../workflows.js";

export const manifest: Command = async (args, shell) => {
  const { url } = readArguments(args, { url: TEXT });
  const requestUrl = url === undefined ? undefined : requestUrlOf(url);
  const config = loadConfig(shell);
  const commands = commandsFor(await loadWorkflows(shell.cwd, config), config.settings.workflows);
  write(shell.stdout, stringify(manifestFor(commands, requestUrl), { lineWidth: 0, aliasDuplicateObjects: false }));
  return 0;
};

/** From the app's public address, with or without the path that Slack posts to. */
function requestUrlOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "https:") throw misuse(`--url takes the app's public https:// address, not "${address}".`);
  const path = url.pathname.replace(/\/$/, "");
  url.pathname = path.endsWith(SLACK_EVENTS) ? path : path + SLACK_EVENTS;
  return url.href;
}
