import type { VNode } from "preact";

const PATHS = {
  clip: "M16 9.5l-6 6a3.9 3.9 0 01-5.5-5.5L11 3.5a2.5 2.5 0 013.5 3.5L8 13.5A1.1 1.1 0 016.5 12l6-6",
  close: "M5 5l10 10M15 5L5 15",
  eye: "M2 10s3-5 8-5 8 5 8 5-3 5-8 5-8-5-8-5zM10 8a2 2 0 100 4 2 2 0 000-4z",
  hash: "M8 3L6.5 17M13.5 3L12 17M4 7.5h13M3 12.5h13",
  home: "M3 9.5L10 3l7 6.5M5 8v9h10V8",
  lock: "M5 9h10v8H5zM7 9V6a3 3 0 016 0v3",
  menu: "M3 5h14M3 10h14M3 15h14",
  minus: "M4 10h12",
  plus: "M4 10h12M10 4v12",
  reply: "M3 4h14v10H9l-4 3v-3H3z",
  send: "M3 3l14 7-14 7 2-7zM5 10h6",
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: keyof typeof PATHS; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="icon-button" aria-label={props.label} title={props.label} onClick={props.onClick}>
      <Icon name={props.icon} />
    </button>
  );
}
