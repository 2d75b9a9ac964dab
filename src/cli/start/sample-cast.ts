import type { SlackStandIn } from "../../sandbox/slack/index.js";
import { sampleWorkspace } from "../../sandbox/slack/sample-workspace.js";
import { namesIn, type SlackSettings } from "../../slack/settings.js";

const GROUP_MEMBERS = ["U0BEN", "U0CHLOE"];

/**
 * A configuration written for a real workspace names people, groups and channels that the sample one lacks. Each gets
 * a sample in its place, so the rules are rehearsed as they are written. Returns a sentence about each.
 */
export function castSamples({ workspace }: SlackStandIn, settings: SlackSettings): string[] {
  const { users, groups, channels } = sampleWorkspace;
  const named = namesIn(settings);
  const newId = (kind: string, name: string): string => `${kind}0${Buffer.from(name).toString("hex").toUpperCase()}`;
  const notes: string[] = [];

  for (const id of named.filter((name) => /^[UW]/.test(name) && !users.some(({ id }) => id === name))) {
    workspace.addUser({ id, name: id.toLowerCase(), real_name: `${id} Sample` });
    for (const channel of workspace.channels.all()) if (channel.type !== "im") workspace.addMember(channel.id, id);
    notes.push(`${id} is played by a sample person of that name.`);
  }
  for (const name of named.filter((each) => /^[S@]/.test(each))) {
    if (groups.some(({ id, handle }) => name === id || name === `@${handle}`)) continue;
    const [id, handle] = name.startsWith("@") ? [newId("S", name), name.slice(1)] : [name, name.toLowerCase()];
    workspace.addGroup({ id, handle, users: GROUP_MEMBERS });
    notes.push(`${name} is played by a sample group, @${handle}, with Ben and Chloe in it.`);
  }
  for (const name of named.filter((each) => /^[CG#]/.test(each))) {
    if (channels.some((channel) => name === channel.id || name === `#${channel.name}`)) continue;
    const [id, label] = name.startsWith("#") ? [newId("C", name), name.slice(1)] : [name, name.toLowerCase()];
    workspace.addChannel({ id, name: label, members: workspace.users.all().map((user) => user.id) });
    notes.push(`${name} is played by a sample channel, #${label}, with everyone in it.`);
  }
  return notes;
}
