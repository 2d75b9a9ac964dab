import { branches, executor, workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { openDatabase } from "../../src/store/open.js";
import { newDatabase, notSqlite } from "../support/database.js";
import { reviewOf, step } from "../support/runtime.js";

const { shape } = fc.letrec((tie) => {
  const pair = (kind) =>
    fc.record({ kind: fc.constant(kind), parts: fc.array(tie("shape"), { minLength: 2, maxLength: 3 }) });
  const around = (kind) => fc.record({ kind: fc.constant(kind), parts: fc.tuple(tie("shape")) });
  const leaf = fc.record({ kind: fc.constantFrom("add", "count", "effect", "flaky", "review") });
  return {
    shape: fc.oneof(
      { maxDepth: 3 },
      leaf,
      pair("chain"),
      pair("parallel"),
      pair("switch"),
      around("loop"),
      around("nested"),
    ),
  };
});

/** Turns a shape into a workflow over numbers, whose effects land in `service`. */
function build(root, service) {
  let count = 0;
  const named = (kind) => `${kind}${++count}`;
  const mix = (n, salt) => (n * 31 + salt) % 1009;

  function wire(builder, from, { kind, parts }) {
    const then = (node) => builder.edge(from, node) && node;
    const plain = () => step(named("pass"), (n) => n);
    const salt = count;
    switch (kind) {
      case "add":
        return then(step(named(kind), (n, ctx) => ctx.output(n) ?? mix(n, salt)));
      case "count":
        return then(
          step(
            named(kind),
            (n, { state }) => state.own.set("sum", (state.own.get("sum") ?? 0) + n) ?? state.own.get("sum"),
          ),
        );
      case "effect":
        return then(
          step(named(kind), (n, ctx) =>
            ctx.once("call", (key) => service.calls.push([key, n]) && mix(n, salt), {
              lookup: (key) => (service.calls.some(([done]) => done === key) ? mix(n, salt) : undefined),
            }),
          ),
        );
      case "flaky":
        return then(
          step(
            named(kind),
            (n) => (service.failed.size < service.failed.add(`${salt} ${n}`).size ? JSON.parse("{") : n + 1),
            { retry: { attempts: 3 } },
          ),
        );
      case "review": {
        const review = then(reviewOf(named(kind), z.number()));
        const [rewrite, approved] = [
          step(named("rewrite"), ({ request }) => request.subject + 1),
          step(named("approved"), ({ request }) => request.subject),
        ];
        builder.edge(review.revised, rewrite).edge(rewrite, review).edge(review.approved, approved);
        return approved;
      }
      case "chain":
        return parts.reduce((last, part) => wire(builder, last, part), from);
      case "parallel": {
        const heads = parts.map(plain);
        builder.fanOut(from, heads);
        const tails = parts.map((part, index) => wire(builder, heads[index], part));
        const merge = executor({
          id: named("merge"),
          input: branches(z.number()),
          run: (list) => list.reduce((sum, { value }) => mix(sum, value), 0),
        });
        return builder.fanIn(tails, merge) && merge;
      }
      case "switch": {
        const [heads, meet] = [parts.map(plain), plain()];
        heads
          .slice(1)
          .reduce((cases, head, index) => cases.case((n) => n % 3 === index, head), builder.switch(from))
          .default(heads[0]);
        for (const [index, part] of parts.entries()) builder.edge(wire(builder, heads[index], part), meet);
        return meet;
      }
      case "loop": {
        const [head, exit] = [then(plain()), plain()];
        const again = step(named("again"), (n, ctx) => {
          const first = !ctx.state.own.get("looped");
          ctx.state.own.set("looped", first);
          ctx.send(n, { to: first ? head.id : exit.id });
        });
        builder.edge(wire(builder, head, parts[0]), again).fanOut(again, [head, exit]);
        return exit;
      }
      default: {
        const inner = graphOf(named("inner"), parts[0]);
        return then(
          step(named("ask"), async (n, ctx) => (await ctx.ask(inner, n)).reduce((sum, value) => mix(sum, value))),
        );
      }
    }
  }

  function graphOf(name, part) {
    const start = step(named("start"), (n) => n);
    const builder = workflow({ name, start });
    return builder
      .edge(
        wire(builder, start, part),
        step(named("end"), (n) => n),
      )
      .build();
  }
  return graphOf("random", root);
}

/** Runs to the end. At each commit in `crashes` the process "dies": just before the write, or just after it. */
async function play(root, database, crashes) {
  const service = { calls: [], failed: new Set() };
  const flow = build(root, service);
  const clock = fakeClock();
  let [commits, restarts] = [0, 0];
  for (; ; restarts++) {
    const db = await openDatabase(database, "driver");
    const never = new Promise(() => {});
    let dead = false;
    let die: () => void;
    const died = new Promise<void>((resolve) => {
      die = resolve;
    });
    const mortal = {
      fleet: db.fleet,
      query: (...args) => (dead ? never : db.query(...args)),
      close: () => db.close(),
      async commit(statements) {
        if (dead) return never;
        const crash = crashes.get(++commits);
        dead = crash !== undefined;
        if (crash !== "before") await db.commit(statements);
        if (crash) die();
        return dead ? never : undefined;
      },
    };
    const engine = new Engine(mortal, { workflows: [flow], clock });
    const run = await Promise.race([died, engine.drive({ poll: false }).then(() => finish(new Runtime(engine)))]);
    await engine.close(0);
    if (run)
      return {
        status: run.status,
        stall: run.stall,
        outputs: run.outputs,
        calls: service.calls.map(([key, n]) => [key.slice(key.indexOf("/")), n]).sort(),
        restarts,
      };
  }
}

/** Like a person: revises the first version of every third subject, approves all else, and retries a parked run. */
async function finish(runtime) {
  const { id } = (await runtime.listRuns())[0] ?? (await runtime.start("random", 7, { by: "ana" }));
  for (;;) {
    const run = await runtime.settled(id);
    if (run.stall?.cause === "crashes") {
      await runtime.retry(id, { by: "admin" });
      continue;
    }
    if (run.status !== "waiting") return run;
    const request = run.requests.at(-1);
    const decision = request.version === 1 && request.subject % 3 === 1 ? "revise" : "approve";
    expect(await runtime.respond(request.id, { decision, feedback: "again", by: "ben" })).toEqual({ accepted: true });
  }
}

test("a random graph that is restarted at random commits gives the outputs and effects of an uninterrupted run", async () => {
  let [cases, restarts] = [0, 0];
  const crashes = fc.array(fc.tuple(fc.integer({ min: 1, max: 60 }), fc.constantFrom("before", "after")), {
    minLength: 3,
    maxLength: 15,
  });
  await fc.assert(
    fc.asyncProperty(shape, crashes, async (root, points) => {
      const calm = await play(root, ":memory:", new Map());
      const rough = await play(root, await newDatabase(), new Map(points));
      cases++;
      expect(calm).toMatchObject({ status: "completed" });
      expect({ ...rough, restarts: 0 }).toEqual(calm);
      restarts += rough.restarts;
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? (notSqlite ? 20 : 60)) },
  );
  expect(restarts).toBeGreaterThan(cases);
});
