import type { VNode } from "preact";

const TINTS = 6;

export function Avatar({ name, isApp }: { name: string; isApp?: boolean }): VNode {
  if (isApp) return <img class="avatar" src="icon.svg" alt="" />;
  return <span class="avatar" data-tint={name.charCodeAt(0) % TINTS} data-initial={[...name][0]} aria-hidden="true" />;
}
