export const KINDS = ["email", "phone", "card", "iban", "ssn", "ip"] as const;

/** Stands for each character that an earlier rule claimed. No pattern reads through it by accident. */
const CLAIMED = "\0";

export interface Rule {
  /** The placeholder for what the rule claims. What is `kept` stays as typed, and is hidden from later rules. */
  readonly kind: (typeof KINDS)[number] | "kept";
  /** Global. For linear time, it either has a longest match or can start only where a word or number starts. */
  readonly pattern: RegExp;
  /** Whether to claim a match, or which part of it. Without it, every match is claimed whole. */
  readonly claim?: (match: RegExpExecArray) => boolean | string | undefined;
}

export interface Span {
  readonly kind: Rule["kind"];
  readonly start: number;
  readonly end: number;
}

/** Runs the rules in order, each on what the earlier ones left, and returns their claims from left to right. */
export function findSpans(rules: readonly Rule[], text: string): Span[] {
  const spans: Span[] = [];
  let unclaimed = text;
  for (const rule of rules) {
    let next = "";
    for (const span of claims(rule, unclaimed)) {
      spans.push(span);
      next += unclaimed.slice(next.length, span.start) + CLAIMED.repeat(span.end - span.start);
    }
    unclaimed = next + unclaimed.slice(next.length);
  }
  return spans.sort((a, b) => a.start - b.start);
}

function* claims({ kind, pattern, claim }: Rule, text: string): Generator<Span> {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const answer = claim ? claim(match) : true;
    const part = answer === true ? match[0] : answer;
    if (part) {
      const start = match.index + match[0].indexOf(part);
      pattern.lastIndex = start + part.length;
      yield { kind, start, end: pattern.lastIndex };
    } else {
      // One whole character on: a Unicode pattern would step back out of half a surrogate pair.
      pattern.lastIndex = match.index + ((match[0].codePointAt(0) ?? 0) > 0xffff ? 2 : 1);
    }
  }
}

/** A template tag for a pattern made of named parts: re("gi")`${A}|${B}`. A line break and its indent are ignored. */
export function re(flags = ""): (strings: TemplateStringsArray, ...parts: RegExp[]) => RegExp {
  return (strings, ...parts) => {
    const source = String.raw(strings, ...parts.map((part) => `(?:${part.source})`));
    return new RegExp(source.replace(/\n */g, ""), flags);
  };
}

export function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

/** The beginnings of a text that end with one of its groups, longest first: a number may run into what follows it. */
export function beginnings(text: string, group: RegExp): string[] {
  return [...text.matchAll(group)].map((match) => text.slice(0, match.index + match[0].length)).reverse();
}
