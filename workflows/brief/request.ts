import { z } from "zod";

export const Tone = z.string().trim().min(1).max(100).describe("For example: formal, playful, like a weather report");

/** Adjectives that hardly ever end a topic, unless one of the words in `LEADS_ON` comes before them. */
const ONLY_TONES = "(?:in)?formal|casual|playful|humorous|witty|enthusiastic|conversational|technical";
const LEADS_ON =
  "is|isn.t|are|aren.t|was|were|be|being|get|getting|go|going|stay|staying|it|too|so|more|less|not|" +
  "and|or|vs\\.?|versus|to|the|business|smart|fast|semi|non";
/** These end topics too ("carbon neutral", "flood plain"), so only a comma makes them a tone. */
const ALSO_TOPICS = "neutral|plain|simple|friendly|professional|academic|serious";

export const Request = z.object({
  topic: z.string().trim().min(1).max(500).describe("What should be looked up?"),
  tone: Tone.default("neutral").meta({
    description: Tone.description,
    positional: `(?<!\\b(?:${LEADS_ON})\\s)(?:${ONLY_TONES})|(?<=, ?)(?:${ALSO_TOPICS})`,
  }),
});
