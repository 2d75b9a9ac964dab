import type { Calendar } from "../review/calendar.js";
import type { WorkflowSettings } from "../review/settings.js";
import { CountersignError } from "../workflow/errors.js";
import type { SlackApi } from "./api.js";

export interface SlackSettings extends Calendar {
  retainFor?: number;
  audit?: { sealChannel?: string };
  admins: string[];
  stalledAfter: number;
  workflows: Record<string, WorkflowSettings & { command?: string }>;
}

const NAMING_KEYS = new Set(["admins", "sealChannel", "channel", "approvers", "standIns", "escalateTo"]);

/** The people, groups and channels that the settings name. */
export function namesIn(settings: SlackSettings): string[] {
  const names = new Set<string>();
  mapNames(settings, (name) => {
    names.add(name);
    return name;
  });
  return [...names];
}

/** Other text, such as a stage's name or a workflow's own settings, is left alone whatever it looks like. */
function mapNames({ workflows, ...general }: SlackSettings, change: (name: string) => string): SlackSettings {
  const within = <Part>(part: Part): Part =>
    JSON.parse(JSON.stringify(part), (key, value: string | string[]) => {
      if (!NAMING_KEYS.has(key)) return value;
      return Array.isArray(value) ? value.map(change) : change(value);
    });
  const entries = Object.entries(workflows).map(([name, all]) => {
    const { review, policies = {}, tiers, publish } = all;
    const named = Object.entries(policies).map(([key, policy]) => [key, within(policy)]);
    return [name, { ...all, ...within({ review, tiers, publish }), policies: Object.fromEntries(named) }];
  });
  return { ...within(general), workflows: Object.fromEntries(entries) };
}

/** The settings with every "#channel" and "@group" replaced by its id. If `onUnknown` returns, that name stays. */
export async function resolveNames(
  api: SlackApi,
  settings: SlackSettings,
  patience: AbortSignal,
  onUnknown = (error: CountersignError): void => {
    throw error;
  },
): Promise<SlackSettings> {
  const uses = (sign: string): boolean => namesIn(settings).some((name) => name.startsWith(sign));
  const ids = new Map<string, string | undefined>();
  if (uses("#")) {
    const filter = { types: "public_channel,private_channel", exclude_archived: true };
    for await (const { channels = [] } of api.pages("conversations.list", filter, { patience })) {
      for (const { name, id } of channels) ids.set(`#${name}`, id);
    }
  }
  if (uses("@")) {
    const { usergroups = [] } = await api.call("usergroups.list", {}, { patience });
    for (const { handle, id } of usergroups) ids.set(`@${handle}`, id);
  }

  return mapNames(settings, (name) => {
    if (!/^[#@]/.test(name)) return name;
    const id = ids.get(name.toLowerCase());
    if (id) return id;
    const advice = name.startsWith("#")
      ? "Check its spelling and that it is not archived; if it is private, invite Countersign to it first."
      : 'Only user groups can be written "@name". Name a person by their member id, such as U012AB3CD.';
    onUnknown(new CountersignError("config", `The configuration names ${name}, which Slack does not know. ${advice}`));
    return name;
  });
}
