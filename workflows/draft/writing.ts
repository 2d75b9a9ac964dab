import { type AgentResult, type Context, executor, type Message, revisionPrompt, StepError } from "countersign";
import { editor, reviewer, withHouseRules, writer } from "./agents.js";
import { Brief, Draft, digestOf, type Score } from "./draft.js";
import { formatted } from "./format.js";
import { groundingTools, sourcesOf } from "./grounding.js";
import { destinationsOf } from "./publishing/destinations.js";
import { review } from "./review.js";
import { Settings } from "./settings.js";

/** The model answered, but with no score. Any other failure is an outage, and stalls the run. */
const UNREADABLE = ["bad-output", "model-empty", "model-refused", "model-cut-off", "model-filtered"];
const FINDINGS = "findings";

export function isPrivate({ preview }: Brief, settings: Settings): boolean {
  return preview ?? settings.preview;
}

export const write = executor({
  id: "write",
  input: Brief,
  async run(brief, ctx): Promise<Draft> {
    const begun = { ...brief, preview: isPrivate(brief, ctx.settings(Settings)), feedback: [] };
    if (brief.text) return { ...begun, text: brief.text, submitted: true };
    ctx.progress("Writing the draft…");
    const written = await askWriter(ctx, briefing(brief), begun);
    // The reviewer and the editor judge the text by what the writer found.
    ctx.state.set(
      FINDINGS,
      written.calls.map(({ tool, result }) => `Found with ${tool}:\n${result}`),
    );
    return { ...begun, text: written.text, sources: [...new Set(sourcesOf(written))] };
  },
});

export const assess = executor({
  id: "assess",
  input: Draft,
  async run(draft, ctx): Promise<Draft> {
    ctx.progress("The AI reviewer is scoring it…");
    const settings = ctx.settings(Settings);
    let score: Score | undefined;
    try {
      score = (await ctx.ask(withHouseRules(reviewer, settings), dossier(draft, ctx))).value;
    } catch (error) {
      if (!(error instanceof StepError && UNREADABLE.includes(error.code))) throw error;
    }
    return { ...draft, assessment: { of: digestOf(asShown(draft)), passMark: settings.passMark, score } };
  },
});

export const edit = executor({
  id: "edit",
  input: Draft,
  async run(draft, ctx): Promise<Draft> {
    ctx.progress("The AI editor is improving it…");
    const feedback = draft.assessment?.score?.feedback || "Check clarity, completeness, accuracy and structure.";
    const prompt = [...dossier(draft, ctx), `The reviewer's feedback: ${feedback}`];
    return { ...draft, text: (await ctx.ask(withHouseRules(editor, ctx.settings(Settings)), prompt)).text };
  },
});

/** The last step before a person sees a version. Nothing after it changes the text or where it goes. */
export const format = executor({
  id: "format",
  input: Draft,
  run(draft, ctx): Draft {
    const { bannedPhrases, disclaimers } = ctx.settings(Settings);
    return { ...draft, text: asShown(draft), rules: { bannedPhrases, disclaimers }, ...destinationsOf(ctx) };
  },
});

export const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  async run({ request: { subject: draft }, feedback: latest }, ctx): Promise<Draft> {
    ctx.progress("Revising the draft…");
    const feedback = [...draft.feedback, latest];
    const written = await askWriter(ctx, [...briefing(draft), ...revisionPrompt(draft.text, feedback)], draft);
    const sources = [...new Set([...(draft.sources ?? []), ...sourcesOf(written)])];
    return { ...draft, text: formatted(written.text), feedback, sources };
  },
});

function asShown({ text, submitted }: Draft): string {
  return submitted ? text : formatted(text);
}

function askWriter(ctx: Context, prompt: (string | Message)[], { preview }: Brief): Promise<AgentResult> {
  // In a rehearsal anyone can approve a call, and in a preview its card would give the topic away.
  const tools = groundingTools(ctx, { safeOnly: ctx.rehearsal || preview === true });
  return ctx.ask(withHouseRules(writer, ctx.settings(Settings)).with({ tools }), prompt);
}

function briefing({ topic, style, audience, notes }: Brief): string[] {
  const wishes = [`Topic: ${topic}`, style && `Style: ${style}`, audience && `Audience: ${audience}`];
  return [wishes.filter(Boolean).join("\n"), ...(notes ? [`Source notes:\n${notes}`] : [])];
}

function dossier(draft: Draft, ctx: Context): string[] {
  return [...briefing(draft), ...(ctx.state.get<string[]>(FINDINGS) ?? []), `The text:\n${draft.text}`];
}
