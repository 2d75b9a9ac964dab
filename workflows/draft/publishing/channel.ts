import { CountersignError, executor } from "countersign";
import { renderDocument } from "../documents/index.js";
import { titleOf } from "../draft.js";
import { review } from "../review.js";

export const toChannel = executor({
  id: "publish",
  input: review.approved,
  async run({ request: { subject: draft }, at }, ctx): Promise<string> {
    const { topic, text, channel, attach = [] } = draft;
    const files = [];
    for (const format of attach) {
      try {
        files.push(await renderDocument(format, { title: titleOf(draft), text, date: new Date(at) }));
      } catch (error) {
        const why = error instanceof CountersignError ? error.message : "It could not be made from this text.";
        ctx.tell(`**No ${format.toUpperCase()} copy is attached.** ${why}`);
      }
    }
    if (channel) await ctx.publish({ channel, body: text, files });
    ctx.output({ topic, text });
    return text;
  },
});
