import { agent, escapeMarkdown, executor, humanReview, revisionPrompt, withoutLinks, workflow } from "countersign";
import { z } from "zod";
import { Tone } from "./request.js";
import { Findings, search } from "./search.js";

const Brief = Findings.extend({
  prose: z.string(),
  /** Made from the search's own list of pages. Neither the model nor an edit can change it. */
  sourceList: z.string(),
  /** All feedback so far, so that one revision does not undo another. */
  feedback: z.array(z.string()),
  channel: z.string().optional(),
});
type Brief = z.output<typeof Brief>;

const writer = agent({
  name: "brief-writer",
  instructions: [
    "Rewrite the findings as a brief of at most 300 words, in the given tone. Add no fact that is not among them.",
    "Answer with the brief alone, in Markdown, under a heading. Give no links and no list of sources: that is added.",
  ].join("\n"),
});

const promptFor = ({ topic, tone, findings }: Findings): string =>
  `Brief on: ${topic}\nTone: ${tone}\nFindings:\n${findings}`;

const textOf = ({ prose, sourceList }: Brief): string => `${prose}\n\n${sourceList}`;

function listOf(sources: Findings["sources"]): string {
  if (sources.length === 0) return "**No sources.** The search returned no links, so nothing here has been confirmed.";
  const lines = sources.map(({ title, url }) =>
    title === url ? `- <${url}>` : `- ${escapeMarkdown(withoutLinks(title))}: <${url}>`,
  );
  return `## Sources\n\n${lines.join("\n")}`;
}

const write = executor({
  id: "write",
  input: Findings,
  async run(found, ctx): Promise<Brief> {
    const asked = { ...found, tone: ctx.state.get<string>("tone") ?? found.tone };
    ctx.progress("Writing the brief");
    const prose = withoutLinks((await ctx.ask(writer, promptFor(asked))).text);
    return { ...asked, prose, sourceList: listOf(found.sources), feedback: [], channel: ctx.run.destination };
  },
});

const review = humanReview({
  id: "review",
  subject: Brief,
  show: (brief) => ({
    title: `Brief: ${brief.topic}`,
    fields: [{ label: "Tone", value: brief.tone }],
    body: textOf(brief),
    destination: brief.channel,
  }),
  edit: { text: ({ prose }) => prose, apply: (brief, prose) => ({ ...brief, prose }) },
  rerun: { label: "Try another tone", from: write, form: z.object({ tone: Tone }) },
});

const revise = executor({
  id: "revise",
  input: review.revised,
  async run({ request: { subject: brief }, feedback: latest }, ctx): Promise<Brief> {
    const feedback = [...brief.feedback, latest];
    const { text } = await ctx.ask(writer, [promptFor(brief), ...revisionPrompt(brief.prose, feedback)]);
    return { ...brief, prose: withoutLinks(text), feedback };
  },
});

const publish = executor({
  id: "publish",
  input: review.approved,
  async run({ request: { subject: brief } }, ctx): Promise<void> {
    if (brief.channel) await ctx.publish({ channel: brief.channel, body: textOf(brief) });
    ctx.output({ topic: brief.topic, tone: brief.tone, text: textOf(brief), sources: brief.sources });
  },
});

export default workflow({
  name: "brief",
  description: "Have a topic looked up, written up and reviewed",
  start: search,
  agents: [writer],
})
  .chain(search, write, review)
  .chain(review.revised, revise, review)
  .edge(review.approved, publish)
  .build();
