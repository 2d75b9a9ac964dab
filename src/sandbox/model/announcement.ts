import { capitalised, excerpt, sentence } from "./wording.js";

interface Brief {
  topic: string;
  style?: string;
  audience?: string;
}

/** Everything that decides the text. Each note of feedback changes some of it. */
interface Plan {
  title: string;
  tone: keyof typeof TONES;
  /** How many of the sections are written. */
  length: number;
  additions: string[];
  removals: string[];
}

const TONES = {
  plain: {
    greeting: (audience = "everyone") => `Hello ${audience},`,
    lead: "We have news to share:",
    closing: "Questions? Reply in this thread and we will answer.",
  },
  formal: {
    greeting: (audience = "colleagues") => `Dear ${audience},`,
    lead: "We are pleased to announce the following:",
    closing: "Should you have any questions, please do not hesitate to contact us.",
  },
  friendly: {
    greeting: (audience = "all") => `Hi ${audience}! 👋`,
    lead: "We can't wait to tell you about this:",
    closing: "Tell us what you think. We'd love to hear from you! 🎉",
  },
};

const SECTIONS = [
  "Your feedback shaped this, and we think it will make the working day a little easier.",
  "**What to expect**\n\n- The details follow later this week.\n- There is nothing you need to do today.\n- We will post updates in this channel.",
  "**Why now**\n\nThis has been one of the most frequent requests, and we took the time to get it right.",
  "**What comes next**\n\nWe will gather comments over the next two weeks and share what we learn.",
];

/** Where a note goes on to its next wish. */
const NEXT_WISH = /(?:[.,;]|,? and) (?=(?:also |please )?(?:make|keep|change|add|mention|include|remove|drop)\b)/i;

/** Each rule reads a wish, and gives the change that it asks for. Words that one rule quotes are hidden from the rest. */
const RULES: [RegExp, (plan: Plan, found: string) => Partial<Plan>][] = [
  [/\b(?:title|headline|heading)(?: to| should be| is|:) (.+)/i, (_, title) => ({ title: unquoted(title) })],
  [/\b(?:call it|title it) (.+)/i, (_, title) => ({ title: unquoted(title) })],
  [
    /\b(?:remove|drop|delete|leave out|don't mention|do not mention) (?!(?:the )?emoji)(?:the )?(.+)/i,
    ({ removals }, text) => ({ removals: [...removals, unquoted(text).toLowerCase()] }),
  ],
  [
    /(?<!n't |not )\b(?:add|mention|include|say)(?: that|:)? (?!(?:some |more |an )?(?:emoji|detail))(.+)/is,
    ({ additions }, text) => ({ additions: [...additions, sentence(text)] }),
  ],
  [/\b(?:short|brief|concise|too long|trim)/i, ({ length }) => ({ length: Math.max(length - 2, -1) })],
  [/\b(?:longer|detail|expand)/i, ({ length }) => ({ length: Math.min(length + 1, SECTIONS.length) })],
  [/\btoo short/i, ({ length }) => ({ length: Math.min(length + 3, SECTIONS.length) })],
  [/\b(?:formal|professional|serious)/i, () => ({ tone: "formal" })],
  [
    /\b(?:friendl|casual|informal|less formal|too formal|warm|fun\b|playful|upbeat|emoji)/i,
    () => ({ tone: "friendly" }),
  ],
  [/\b(?:no|without|remove(?: the)?|fewer) emoji/i, () => ({ tone: "plain" })],
];

/** A short announcement, with every note applied in turn. */
export function announcement(brief: Brief, notes: string[]): string {
  const title = capitalised(excerpt(brief.topic, 80));
  let plan = apply({ title, tone: "plain", length: 2, additions: [], removals: [] }, brief.style ?? "");
  for (const note of notes.map((each) => each.trim())) {
    const next = apply(plan, note);
    const changed = write(brief, next) !== write(brief, plan);
    plan = changed
      ? next
      : { ...plan, additions: [...plan.additions, `_Revised with this in mind: ${sentence(note)}_`] };
  }
  return write(brief, plan);
}

function apply(plan: Plan, note: string): Plan {
  const next = { ...plan };
  for (let wish of note.split(NEXT_WISH)) {
    for (const [pattern, change] of RULES) {
      const [whole, quoted] = pattern.exec(wish) ?? [];
      if (whole) Object.assign(next, change(next, quoted ?? ""));
      if (whole && quoted) wish = wish.replace(whole, "");
    }
  }
  return next;
}

function write({ topic, audience }: Brief, { title, tone, length, additions, removals }: Plan): string {
  const { greeting, lead, closing } = TONES[tone];
  const kept = (line: string): boolean => !removals.some((text) => line.toLowerCase().includes(text));
  const rest = [...SECTIONS.slice(0, Math.max(length, 0)), ...additions, ...(length < 0 ? [] : [closing])];
  return [
    `# ${title}`,
    greeting(audience),
    `${lead} ${/[.!?]$/.test(topic) ? topic : `${topic}.`}`,
    ...rest.map((block) => block.split("\n").filter(kept).join("\n").trim()).filter(Boolean),
  ].join("\n\n");
}

function unquoted(text: string): string {
  return text.trim().replace(/^["'“]|["'”]?\.?$/g, "");
}
