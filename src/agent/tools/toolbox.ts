import type { Host } from "../../workflow/context.js";
import { CountersignError } from "../../workflow/errors.js";
import type { JsonObject } from "../../workflow/json.js";
import type { HostedTool } from "./hosted.js";
import type { Tool } from "./tool.js";

/** Tools that are found out at the start of a turn, and that hold a connection until its end. */
export interface Toolset {
  kind: "set";
  name: string;
  open(): { list(host: Host): Promise<Tool[]>; close(): Promise<void> };
}

export type AgentTool = Tool | HostedTool | Toolset;

export interface Toolbox {
  tools: ReadonlyMap<string, Tool>;
  hosted: JsonObject[];
}

/** Connections close however `use` ends, so a run that waits for a person holds none. */
export async function withToolbox<T>(
  given: readonly AgentTool[],
  host: Host,
  use: (toolbox: Toolbox) => Promise<T>,
): Promise<T> {
  const sets = given.filter(({ kind }) => kind === "set") as Toolset[];
  const opened = sets.map((set) => ({ name: set.name, ...set.open() }));
  try {
    const tools = given.filter((each) => each.kind === "function");
    for (const { name, list } of opened) tools.push(...(await list(host.within(`tools-${name}`))));
    const hosted = given.filter((each) => each.kind === "hosted").map(({ spec }) => spec);
    return await use({ tools: byName(tools), hosted });
  } finally {
    await Promise.allSettled(opened.map(({ close }) => close()));
  }
}

export function byName<Named extends { name: string }>(tools: readonly Named[]): Map<string, Named> {
  const found = new Map<string, Named>();
  for (const each of tools) {
    if (found.has(each.name)) throw new CountersignError("bad-tool", `An agent has two tools named "${each.name}".`);
    found.set(each.name, each);
  }
  return found;
}
