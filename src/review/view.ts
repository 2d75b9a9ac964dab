import { z } from "zod";
import { CountersignError } from "../workflow/errors.js";
import { storable } from "../workflow/json.js";
import type { View } from "../workflow/request.js";
import { describeIssues } from "../workflow/values.js";

export const ViewSchema = z.object({
  title: z.string().max(100_000),
  body: z.string().max(1_000_000),
  fields: z
    .array(z.object({ label: z.string().max(200), value: z.string().max(10_000) }))
    .max(100)
    .optional(),
  destination: z.string().max(200).optional(),
});

export function checkedView(view: View): View {
  const parsed = ViewSchema.safeParse(view);
  if (parsed.success) return storable(parsed.data) as View;
  throw new CountersignError("bad-view", `This cannot be put on a card (${describeIssues(parsed.error)}).`);
}
