import { executor, type PeriodicOffice, question, records, workflow } from "countersign";
import { testWorkflow } from "countersign/testing";
import { z } from "zod";

const loans = records({ name: "loans", schema: z.object({ run: z.string(), due: z.number() }) });
const Settings = z.object({ loanDays: z.int().min(1).default(14) });
const returned = question({ name: "returned", answer: z.object({}), button: "I have returned it" });

const lend = executor({
  id: "lend",
  input: z.string(),
  async run(item, ctx) {
    const mine = { run: ctx.run.id, due: ctx.now().getTime() + ctx.settings(Settings).loanDays * 86_400_000 };
    const loan = await ctx.records(loans).update(item, (current) => current ?? mine);
    if (loan.run !== ctx.run.id) return ctx.output(`The ${item} is out.`);
    ctx.tell(`The ${item} is yours.`, { to: "requester" });
    return item;
  },
});

const takeBack = executor({
  id: "take-back",
  input: z.string(),
  async run(item, ctx) {
    await ctx.ask(returned, `Have you returned the ${item}?`);
    await ctx.records(loans).update(item, (current) => (current?.run === ctx.run.id ? undefined : current));
    return `The ${item} is back.`;
  },
});

async function chase(office: PeriodicOffice): Promise<void> {
  for await (const [item, { run, due }] of office.records(loans).list()) {
    if (due < office.now().getTime() && (await office.isOpen(run)))
      await office.tell(run, "late", `The ${item} is late.`);
  }
}

const flow = workflow({
  name: "borrow",
  start: lend,
  settings: Settings,
  clean: (text) => text.replace(/\s*\bpin \d+/gi, ""),
  periodic: { every: "1h", run: chase },
})
  .edge(lend, takeBack)
  .build();

const app = await testWorkflow(flow, { settings: { borrow: { loanDays: 2 } } });
const events = app.runtime.events();
const { id, requests } = await app.start("laptop PIN 1234", { by: "ana" });
console.log((await app.start("laptop", { by: "ben" })).outputs[0]);
await app.advance(id, "3d");
await app.advance(id, "1d");
console.log((await app.respond(requests[0].id, { decision: "answer", value: {}, by: "ana" })).outputs[0]);
await app.close();
for await (const event of events) if (event.type === "message") console.log(`To the ${event.to}: ${event.text}`);

// Output:
// The laptop is out.
// The laptop is back.
// To the requester: The laptop is yours.
// To the thread: The laptop is late.
