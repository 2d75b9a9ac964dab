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

/** The settings with every "#channel" and "@group" replaced by its id. */
export async function resolveNames(
  api: SlackApi,
  settings: SlackSettings,
  patience: AbortSignal,
): Promise<SlackSettings> {
  const json = JSON.stringify(settings);
  const uses = (sign: string): boolean => json.includes(`"${sign}`);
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

  return JSON.parse(json, (_key, name: unknown) => {
    if (typeof name !== "string" || !/^[#@]/.test(name)) return name;
    const id = ids.get(name.toLowerCase());
    if (id) return id;
    const advice = name.startsWith("#")
      ? "Check its spelling; if it is private, invite Countersign to it first."
      : 'Only user groups can be written "@name". Name a person by their member id, such as U012AB3CD.';
    throw new CountersignError("config", `The configuration names ${name}, which Slack does not know. ${advice}`);
  }) as SlackSettings;
}
