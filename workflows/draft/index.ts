import { executor, workflow } from "countersign";
import { editor, reviewer, summariser, writer } from "./agents.js";
import { checks } from "./checks.js";
import { type Draft, needsEditor } from "./draft.js";
import { toChannel } from "./publishing/channel.js";
import { toFolder } from "./publishing/folder.js";
import { summarise } from "./publishing/summary.js";
import { toWebhook } from "./publishing/webhook.js";
import { preview, review } from "./review.js";
import { Settings } from "./settings.js";
import { assess, edit, format, isPrivate, rewrite, write } from "./writing.js";

const submit = executor({
  id: "submit",
  input: preview.approved,
  run: ({ request }): Draft => ({ ...request.subject, preview: false }),
});

export default workflow({
  name: "draft",
  description: "Have a text written, reviewed and published",
  start: write,
  agents: [writer, reviewer, editor, summariser],
  settings: Settings,
  checks,
  startsInPrivate: isPrivate,
  publishesFiles: ({ attach }: Settings) => attach.length > 0,
})
  .edge(write, assess)
  .switch(assess)
  .case(needsEditor, edit, "not passed")
  .default(format)
  .edge(edit, format)
  .switch(format)
  .case((draft) => draft.preview === true, preview, "preview")
  .default(review)
  .chain(preview.approved, submit, review)
  // What a person asked for goes past the AI reviewer and the AI editor.
  .edge(preview.revised, rewrite)
  .edge(review.revised, rewrite)
  .edge(rewrite, format)
  // A step for each destination, so that one which fails neither holds up nor repeats the others.
  .fanOut(review.approved, [toChannel, toFolder, toWebhook])
  .fanIn([toChannel, toFolder, toWebhook], summarise)
  .build();
