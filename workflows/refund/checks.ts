import type { SetupCheck } from "countersign";
import { connectStripe, hasTestKey } from "./paying/stripe.js";

export function checks({ orderMetadataKey }: { orderMetadataKey: string }): SetupCheck[] {
  return [{ name: "Stripe key", doctorOnly: true, run: () => checkKey(orderMetadataKey) }];
}

async function checkKey(orderField: string): Promise<string> {
  const stripe = await connectStripe(orderField);
  if (!stripe) return "STRIPE_SECRET_KEY is not set, so approved refunds are paid by hand.";
  await stripe.probe();
  return `This ${hasTestKey() ? "test" : "live"} key reads payments and refunds. Only a refund can show that it may write one.`;
}
