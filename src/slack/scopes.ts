import type { SlackApi } from "./api.js";
import type { Command } from "./commands.js";
import { manifestFor } from "./manifest.js";

/** The scopes that the commands need, and what to do if the app lacks some. Nothing if Slack does not list its own. */
export async function compareScopes(
  api: SlackApi,
  commands: readonly Command[],
): Promise<{ needed: string[]; problem?: string } | undefined> {
  // The client puts the x-oauth-scopes header here.
  const granted = (await api.call("auth.test", {})).response_metadata?.scopes;
  if (!granted) return undefined;
  const needed = manifestFor(commands).oauth_config?.scopes?.bot ?? [];
  const missing = needed.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return { needed };
  const advice = 'Paste the output of "countersign manifest" into its App Manifest page, and reinstall it.';
  return { needed, problem: `The app lacks ${missing.join(", ")}. ${advice}` };
}
