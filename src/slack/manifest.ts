import type { AppsManifestValidateArguments } from "@slack/web-api";
import { offersOf } from "../runtime/subcommands.js";
import { usageOf } from "../workflow/form.js";
import { type Command, MAIN_COMMAND } from "./commands.js";
import { METHODS } from "./methods.js";

export type Manifest = AppsManifestValidateArguments["manifest"];

const EVENTS = [
  "app_home_opened",
  "channel_archive",
  "channel_left",
  "group_archive",
  "group_left",
  "message.channels",
  "message.groups",
  "message.im",
] as const;

/** The Slack app that these commands need: in HTTP mode if `url` is given, else in Socket Mode. */
export function manifestFor(commands: readonly Command[], url?: string): Manifest {
  const scopes = new Set(["commands" as const, ...Object.values(METHODS).flatMap((method) => method.scopes)]);
  // Any subcommand may answer with a file, but only some take one.
  const offers = commands.flatMap(offersOf);
  if (offers.length === 0 && !commands.some(({ publishesFiles }) => publishesFiles)) scopes.delete("files:write");
  if (!offers.some(({ subcommand }) => subcommand.takesFile)) scopes.delete("files:read");
  const slashCommands = [
    ...commands.map(({ command, description, form }) => ({ command, description, usage_hint: usageOf(form) })),
    { command: MAIN_COMMAND, description: "See and mend Countersign's runs", usage_hint: "help" },
  ];
  const requestUrl = url ? { request_url: url } : {};
  return {
    display_information: { name: "Countersign", description: "AI workflows do the work, and people sign it off." },
    features: {
      bot_user: { display_name: "Countersign" },
      app_home: { home_tab_enabled: true, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      slash_commands: slashCommands.map((command) => ({ ...command, should_escape: true, ...(url && { url }) })),
    },
    oauth_config: { scopes: { bot: [...scopes].sort() } },
    settings: {
      interactivity: { is_enabled: true, ...requestUrl },
      event_subscriptions: { bot_events: [...EVENTS], ...requestUrl },
      socket_mode_enabled: !url,
    },
  };
}
