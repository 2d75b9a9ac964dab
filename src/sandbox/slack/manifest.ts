export interface SlashCommand {
  command: string;
  description: string;
  usage_hint?: string;
  should_escape?: boolean;
}

/** The parts of an app manifest that change how Slack behaves. */
export interface Manifest {
  display_information: { name: string };
  features?: {
    bot_user?: { display_name: string };
    app_home?: { home_tab_enabled?: boolean; messages_tab_enabled?: boolean; messages_tab_read_only_enabled?: boolean };
    slash_commands?: readonly SlashCommand[];
  };
  oauth_config?: { scopes?: { bot?: readonly string[] } };
  settings?: {
    interactivity?: { is_enabled: boolean };
    event_subscriptions?: { bot_events?: readonly string[] };
  };
}

export function scopesOf(manifest: Manifest): readonly string[] {
  return manifest.oauth_config?.scopes?.bot ?? [];
}

export function commandsOf(manifest: Manifest): readonly SlashCommand[] {
  return scopesOf(manifest).includes("commands") ? (manifest.features?.slash_commands ?? []) : [];
}

export function subscribesTo(manifest: Manifest, event: string): boolean {
  return manifest.settings?.event_subscriptions?.bot_events?.includes(event) ?? false;
}

export function hasHomeTab(manifest: Manifest): boolean {
  return manifest.features?.app_home?.home_tab_enabled ?? false;
}

export function takesDirectMessages(manifest: Manifest): boolean {
  const home = manifest.features?.app_home;
  return home?.messages_tab_enabled === true && !home.messages_tab_read_only_enabled;
}

export function botNameOf(manifest: Manifest): string {
  return manifest.features?.bot_user?.display_name ?? manifest.display_information.name;
}
