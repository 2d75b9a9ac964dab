import type { Answer } from "./completion.js";
import type { ChatRequest } from "./protocol.js";
import { capitalised, excerpt, sentence } from "./wording.js";

const OPENINGS: [RegExp, string][] = [
  [/playful|witty|humor|fun|enthusias/i, "Buckle up, here comes the scoop! 🎉"],
  [/casual|informal|friendly|convers/i, "Hi all, here's the quick version."],
  [/formal|professional|serious/i, "The principal findings are set out below."],
];

/** Templates that stand in for the agents of the research and brief workflows. Undefined for any other request. */
export function researchAnswer({ messages }: ChatRequest): Answer | undefined {
  const [prompt = "", request] = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  const field = (label: string): string => new RegExp(`^(?:- )?${label}: (.*)`, "m").exec(prompt)?.[1] ?? "";
  if (prompt.startsWith("Search for: ")) return findings(field("Search for"));
  if (prompt.startsWith("Company: ") && field("Headline")) return { text: JSON.stringify(reading(field("Headline"))) };
  if (!/^(?:Research|Brief) on: /.test(prompt)) return undefined;

  const earlier = messages.find(({ role }) => role === "assistant")?.content;
  if (request)
    return { text: `${earlier}\n\n_Revised with this in mind: ${sentence(request.split("\n- ").at(-1) ?? "")}_` };
  if (prompt.startsWith("Research")) return { text: note((label) => field(label).replace(/ \(.*/, "") || "n/a") };
  const opening = OPENINGS.find(([tone]) => tone.test(field("Tone")))?.[1] ?? `In a ${field("Tone")} tone:`;
  return { text: `# ${capitalised(field("Brief on"))}\n\n${opening}\n\n${prompt.split("\nFindings:\n")[1]}` };
}

function findings(topic: string): Answer {
  const points = [
    `Interest in ${excerpt(topic, 80)} has grown over the past year.`,
    "Supporters point to the first results, and critics to the cost.",
    "These findings and their sources are samples: nothing was searched.",
  ];
  return {
    text: points.map((point) => `- ${point}`).join("\n"),
    sources: ["overview", "debate"].map((page) => ({ title: `A sample ${page}`, url: `https://example.com/${page}` })),
  };
}

function reading(headline: string): object {
  const bad = /\b(?:delay|miss|cut|recall|fall|los)/i.test(headline);
  return {
    relevant: true,
    sentiment: bad ? "negative" : "positive",
    summary: bad ? "The company reports a setback." : "The company reports new business.",
    whyItMatters: bad ? "It may hold back growth." : "It may add to revenue.",
  };
}

function note(figure: (label: string) => string): string {
  return [
    `The shares closed at ${figure("Last adjusted close")}, a change of ${figure("Change, 63 trading days")} over 63 trading days.`,
    `Revenue moved by ${figure("Revenue, year on year")} on the year and earnings per share by ${figure("EPS, year on year")},`,
    `at a gross margin of ${figure("Gross margin")}. The shares trade at ${figure("P/E")} earnings.`,
  ].join(" ");
}
