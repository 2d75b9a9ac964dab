import { executor, humanReview, openRuntime, workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { newDatabase, sql } from "./database.js";

export { tempDir } from "./temp-dir.js";

/** A runtime on a real database, which can be restarted. A restart gives running steps no grace, as a crash would not. */
export async function testRuntime(workflows, options = {}) {
  const database = options.database ?? (await newDatabase());
  const clock = options.clock ?? fakeClock();
  const open = (overrides) => openRuntime({ database, workflows, clock, ...options, ...overrides });
  const t = {
    database,
    clock,
    runtime: await open(),
    async restart(overrides = {}) {
      await t.runtime.close({ grace: 0 });
      t.runtime = await open(overrides);
    },
    async start(input, name = workflows[0].name) {
      const { id } = await t.runtime.start(name, input, { by: "ana" });
      return t.runtime.settled(id);
    },
    /** Answers and returns the settled run. Throws if the answer does not count. */
    async answer(request, decision, extra = {}) {
      const result = await t.runtime.respond(request.id, { decision, by: "ben", ...extra });
      if (!result.accepted) throw new Error(result.message);
      return t.runtime.settled(request.id.split(".")[0]);
    },
    async retry(id, extra = {}) {
      await t.runtime.retry(id, { by: "admin", ...extra });
      return t.runtime.settled(id);
    },
    /** Moves time on and resolves with the run when it next waits, stalls or ends. */
    async advance(id, ms) {
      const events = t.runtime.events(id);
      clock.advance(ms);
      for await (const { type } of events) if (["run.waiting", "run.stalled", "run.ended"].includes(type)) break;
      return t.runtime.getRun(id);
    },
    sql: (text, ...params) => sql(database, text, ...params),
  };
  onTestFinished(() => t.runtime.close({ grace: 0 }));
  return t;
}

/** Lets a test know that a step has begun, and decide when it goes on. */
export function gate() {
  let arrive: () => void;
  let open: (value?: unknown) => void;
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return {
    reached,
    open,
    pass() {
      arrive();
      return opened;
    },
  };
}

export const step = (id, run, options = {}) => executor({ id, input: z.any(), run, ...options });
export const reviewOf = (id, subject = z.any()) =>
  humanReview({ id, subject, show: (value) => ({ title: id, body: JSON.stringify(value) }) });

/** Write → review → publish, with a writer that never words two drafts alike. */
export function announcements({ beforeRewrite = () => {} } = {}) {
  const written = [];
  const published = [];
  const compose = (about) => written[written.push(`${about} (take ${written.length + 1})`) - 1];
  const review = humanReview({
    id: "review",
    subject: z.object({ text: z.string().max(100_000) }),
    show: (subject) => ({ title: "review", body: JSON.stringify(subject) }),
    edit: { text: ({ text }) => text, apply: (_, text) => ({ text }) },
  });
  const write = executor({ id: "write", input: z.string(), run: (topic) => ({ text: compose(topic) }) });
  const rewrite = executor({
    id: "rewrite",
    input: review.revised,
    async run({ request, feedback }) {
      await beforeRewrite();
      return { text: compose(`${request.subject.text} / ${feedback}`) };
    },
  });
  const publish = executor({
    id: "publish",
    input: review.approved,
    async run({ request }, ctx) {
      await ctx.once("post", () => published.push(request.subject.text));
      ctx.output(request.subject);
    },
  });
  const flow = workflow({ name: "announce", start: write })
    .edge(write, review)
    .edge(review.revised, rewrite)
    .edge(rewrite, review)
    .edge(review.approved, publish)
    .build();
  return { flow, written, published };
}

/** A refund whose amount can be edited, or revised by naming a new one. */
export function refunds() {
  const paid = [];
  const review = humanReview({
    id: "review",
    subject: z.object({ value: z.number().positive(), currency: z.string() }),
    show: ({ value, currency }) => ({ title: `Refund ${value} ${currency}`, body: "" }),
    amount: (subject) => subject,
    edit: { text: ({ value }) => String(value), apply: (subject, text) => ({ ...subject, value: Number(text) }) },
  });
  const rewrite = step("rewrite", ({ request, feedback }) => ({
    ...request.subject,
    value: Number.parseFloat(feedback),
  }));
  const pay = step("pay", ({ request }) => paid.push(request.subject.value));
  const flow = workflow({ name: "refund", start: review })
    .edge(review.revised, rewrite)
    .edge(rewrite, review)
    .edge(review.approved, pay)
    .build();
  return { flow, paid };
}
