import type { ComponentChildren, VNode } from "preact";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
] as const;

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? UNITS[4];
  const digits = unit === "second" && ms < 10_000 ? 1 : 0;
  return (ms / size).toLocaleString("en", {
    style: "unit",
    unit,
    unitDisplay: "narrow",
    maximumFractionDigits: digits,
  });
}

export function tokens({ inputTokens, outputTokens }: { inputTokens: number; outputTokens: number }): string {
  return `${inputTokens.toLocaleString("en")} in, ${outputTokens.toLocaleString("en")} out`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function Time({ at, relative }: { at: string; relative?: boolean }): VNode {
  const date = new Date(at);
  const age = Date.now() - date.getTime();
  const ago = age < 60_000 ? "just now" : `${duration(age)} ago`;
  return (
    <time dateTime={at} title={at}>
      {relative ? ago : MOMENT.format(date)}
    </time>
  );
}

/** The word says it too, so colour is never the only sign. */
export function Status({ of }: { of: string }): VNode {
  return (
    <span class="status" data-status={of}>
      {of}
    </span>
  );
}

export function Problem({ text }: { text: string | undefined }): VNode | null {
  return text ? (
    <p class="notice" data-status="stalled" role="alert">
      {text}
    </p>
  ) : null;
}

/** Stands in for what has not loaded. */
export function Pending({ problem }: { problem: string | undefined }): VNode {
  return problem ? <Problem text={problem} /> : <p class="empty">Loading…</p>;
}

/** Short labelled values in a row. Those that are empty are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  const given = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function CardLink({ url }: { url: string | undefined }): VNode | null {
  return url ? (
    <a href={url} target="_blank" rel="noreferrer">
      Open the card
    </a>
  ) : null;
}
