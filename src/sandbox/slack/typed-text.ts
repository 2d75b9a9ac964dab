import { BARE_MENTION, BARE_URL, escapeText, isBroadcast } from "./markup.js";
import type { Workspace } from "./workspace.js";

const TYPED = new RegExp(`(${BARE_URL.source})|${BARE_MENTION.source}|(?<![\\p{L}\\p{N}])#([\\w-]+)|[&<>]`, "gu");

/** What an app receives for the keys a person pressed: `@ben & #news` is `<@U0BEN> &amp; <#C0NEWS|news>`. */
export function encodeTyped(typed: string, workspace: Workspace, place: "message" | "command"): string {
  function mention(name: string): string | undefined {
    if (isBroadcast(name)) return `<!${name}>`;
    const named = workspace.named(name);
    if (!named) return undefined;
    if ("handle" in named) return `<!subteam^${named.id}|@${named.handle}>`;
    return place === "command" ? `<@${named.id}|${named.name}>` : `<@${named.id}>`;
  }

  function channelLink(name: string): string | undefined {
    const channel = workspace.channels.all().find((one) => one.type !== "im" && one.name === name);
    return channel && `<#${channel.id}|${name}>`;
  }

  return typed.replace(TYPED, (match, url?: string, name?: string, channel?: string) => {
    if (url) return `<${escapeText(url)}>`;
    if (name) return mention(name) ?? match;
    if (channel) return channelLink(channel) ?? match;
    return escapeText(match);
  });
}
