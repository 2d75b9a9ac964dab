import { text } from "node:stream/consumers";
import { CountersignError, executor, humanReview, records, subcommand, workflow } from "countersign";
import { z } from "zod";

const prices = records({ name: "prices", schema: z.number() });
const Settings = z.object({ currency: z.string().length(3).default("EUR") });

const importPrices = subcommand({
  description: "Read a file with an item and its price on each line",
  takesFile: true,
  async run({ file, progress }, office) {
    if (!file) throw new CountersignError("no-file", "A file is needed.");
    progress(`Reading ${file.name}`);
    const lines = (await text(file.open())).trim().split("\n");
    const entries = lines.map((line, index) => {
      const [, item, price] = /^(\w+),(\d+)\s*$/.exec(line) ?? [];
      if (!item) throw new CountersignError("bad-line", `Line ${index + 1} is not like "desk,300".`);
      return [item, Number(price)] as const;
    });
    await office.records(prices).setMany(entries);
    return { text: `Imported **${entries.length}** prices.` };
  },
});

const listPrices = subcommand({
  description: "Get the price list",
  input: z.object({ prefix: z.string().optional() }),
  async run({ input }, office) {
    let content = "";
    for await (const [item, price] of office.records(prices).list(input.prefix)) content += `${item},${price}\n`;
    return { text: `The prices are in ${office.settings(Settings).currency}.`, file: { name: "prices.csv", content } };
  },
});

const quote = executor({
  id: "quote",
  input: z.string(),
  async run(item, ctx) {
    const value = await ctx.records(prices).get(item);
    if (value === undefined) return ctx.output(`There is no price for ${item}.`);
    return { item, value, currency: ctx.settings(Settings).currency };
  },
});

const review = humanReview({
  id: "review",
  subject: z.object({ item: z.string(), value: z.number(), currency: z.string() }),
  show: ({ item, value, currency }) => ({ title: `Buy a ${item}`, body: `It costs ${value} ${currency}.` }),
  amount: ({ value, currency }) => ({ value, currency }),
});

const subcommands = { "prices import": importPrices, list: listPrices };
export default workflow({ name: "buy", start: quote, settings: Settings, subcommands }).edge(quote, review).build();

// Output:
