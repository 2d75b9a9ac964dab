import { CountersignError, escapeMarkdown, subcommand } from "countersign";
import { z } from "zod";
import { formatAmount } from "../money/index.js";
import { accountOf } from "../paying/accounts.js";
import { readOrderFile } from "./files/index.js";
import { importOrders } from "./import.js";
import { balanceOf } from "./order.js";
import { readSources } from "./sources.js";
import { standingOf } from "./standing.js";

export const ordersImport = subcommand({
  description: "Import orders from a Shopify, WooCommerce or Stripe export, or a plain sheet",
  takesFile: true,
  input: z.object({
    currency: z.string().optional().describe("For rows that name none, such as USD"),
    dateOrder: z.enum(["dmy", "mdy"]).optional().describe("For a file whose dates can be read both ways"),
  }),
  async run({ file, input, progress }, office) {
    if (!file) throw new CountersignError("no_file", "There is no file to import.");
    const orders = await importOrders(
      office,
      readOrderFile(() => file.open(), input),
      progress,
    );
    const count = `${orders.toLocaleString("en-US")} ${orders === 1 ? "order" : "orders"}`;
    return { text: `Imported ${count} from ${escapeMarkdown(file.name)}.` };
  },
});

export const ordersShow = subcommand({
  description: "Show what was paid and refunded on an order",
  input: z.object({ id: z.string().trim().min(1).max(100).describe("The order's id") }),
  async run({ input: { id: wanted } }, office) {
    const sources = await readSources(office, wanted);
    if (!sources) throw new CountersignError("unknown_order", `There is no order "${wanted}".`);
    const order = standingOf(sources, (await accountOf(office, sources.id)).refunds);
    const { id, currency, paid: total, refunded, reserved, payments } = order;
    const notes = [order.blocked ?? [], order.doubts].flat();
    const [paidText, refundedText, leftText] = [total, refunded, balanceOf(order)].map((minor) =>
      formatAmount(minor, currency),
    );
    return {
      text: [`${id}: ${paidText} paid, ${refundedText} refunded, ${leftText} refundable.`, ...notes]
        .map(escapeMarkdown)
        .join("\n\n"),
      value: { id, currency, total, refunded, reserved, refundable: balanceOf(order), payments, notes },
    };
  },
});
