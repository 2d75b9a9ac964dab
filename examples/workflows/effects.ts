import { executor, workflow } from "countersign";
import { z } from "zod";

/** A sample service that makes the payment and then loses its reply. */
const payments = new Map<string, string>();
const bank = {
  async pay(dollars: number, key: string): Promise<string> {
    payments.set(key, `Receipt for $${dollars}`);
    throw new Error("The connection was lost.");
  },
  find: async (key: string) => payments.get(key),
};

const pay = executor({
  id: "pay",
  input: z.number(),
  run: (dollars, ctx) => ctx.once("payment", (key) => bank.pay(dollars, key), { lookup: (key) => bank.find(key) }),
});

const { outputs } = await workflow({ name: "payout", start: pay }).build().run(40);
console.log(`${outputs[0]}. Payments made: ${payments.size}`);

// Output:
// Receipt for $40. Payments made: 1
