import { parseArgs } from "node:util";
import { z } from "zod";
import { killLoop } from "./kills.js";
import { soak } from "./soak.js";

const Options = z.object({
  count: z.coerce.number().int().positive().default(50),
  processes: z.coerce.number().int().positive().default(1),
  minutes: z.coerce.number().positive().default(30),
  database: z.string().optional(),
});

const { values, positionals } = parseArgs({
  options: Object.fromEntries(Object.keys(Options.shape).map((name) => [name, { type: "string" }])),
  allowPositionals: true,
});
const { data: options, error } = Options.safeParse(values);
if (error) {
  console.error(z.prettifyError(error));
  process.exit(2);
}

const mb = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
const { violations, totals } = await (positionals[0] === "soak"
  ? soak({
      ...options,
      onSample: ({ rss, heap, descriptors, wal }) =>
        console.log(`RSS ${mb(rss)}, heap ${mb(heap)}, ${descriptors} descriptors, WAL ${mb(wal)}`),
    })
  : killLoop({
      ...options,
      onKill: (kills, commands) => kills % 25 === 0 && console.log(`${kills} kills, ${commands} commands`),
    }));

for (const [name, total] of Object.entries({ ...totals, violations: violations.length }))
  console.log(`${String(total).padStart(7)}  ${name}`);
for (const violation of violations) console.log(violation);
process.exitCode = violations.length > 0 ? 1 : 0;
