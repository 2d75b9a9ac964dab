import { executor, workflow } from "countersign";
import { z } from "zod";

const Alert = z.object({ text: z.string(), urgent: z.boolean() });

const alert = executor({ id: "alert", input: Alert, run: (given) => given });
const log = executor({ id: "log", input: Alert, run: ({ text }) => `Logged: ${text}` });
const page = executor({ id: "page", input: Alert, run: ({ text }) => `Paged: ${text}` });
const digest = executor({ id: "digest", input: Alert, run: ({ text }) => `For the digest: ${text}` });

const flow = workflow({ name: "alerts", start: alert })
  .fanOut(alert, [log, page, digest], { select: ({ urgent }) => [log, urgent ? page : digest] })
  .build();

for (const output of (await flow.run({ text: "Disk full", urgent: true })).outputs) console.log(output);

// Output:
// Logged: Disk full
// Paged: Disk full
