import { branches, executor } from "countersign";
import { z } from "zod";
import { summariser } from "../agents.js";
import { shortened } from "../draft.js";

/** Nobody has approved the summary, so it stays in the review's thread. The text is out, so nothing here may fail. */
export const summarise = executor({
  id: "summarise",
  input: branches(z.string().nullable()),
  async run([published], ctx) {
    if (published?.status !== "done" || !published.value) return;
    try {
      const { text } = await ctx.ask(summariser, published.value);
      ctx.tell(`**AI summary, not reviewed**\n\n> ${shortened(text, 1500)}`);
    } catch {
      ctx.tell("The text is published. No summary could be written.");
    }
  },
});
