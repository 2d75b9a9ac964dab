import { z } from "zod";

export const Settings = z.object({
  /** An older order gets a warning on its card. */
  refundWindowDays: z.int().positive().default(30),
  /** The key under which the shop puts the order id in a Stripe payment's metadata. */
  orderMetadataKey: z
    .string()
    .regex(/^[\w .-]{1,40}$/)
    .default("order_id"),
  /** What the technical specialist can check a customer's claim against. */
  incidents: z.array(z.strictObject({ date: z.iso.date(), summary: z.string().min(1).max(200) })).default([]),
});

export type Incident = z.output<typeof Settings>["incidents"][number];
