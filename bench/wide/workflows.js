import { agent, branches, executor, groupChat, humanReview, workflow } from "countersign";
import { z } from "zod";
import { draftText } from "../work.js";

const speaker = (name) => agent({ name, instructions: "Say as many words as you are asked for." });

/** One step sends so many messages, and each is worked on by itself. */
function scatter() {
  const split = executor({
    id: "split",
    input: z.number(),
    sends: z.number(),
    run(count, ctx) {
      for (let n = 0; n < count; n++) ctx.send(n);
    },
  });
  const work = executor({ id: "work", input: z.number(), run: (n) => draftText(n) });
  return workflow({ name: "scatter", start: split }).edge(split, work).build();
}

/** So many different branches, joined. */
function fan(width) {
  const split = executor({ id: "split", input: z.number(), run: (n) => n });
  const all = Array.from({ length: width }, (_, n) =>
    executor({ id: `branch-${n}`, input: z.number(), run: () => draftText(n) }),
  );
  const join = executor({ id: "join", input: branches(z.string()), run: (results) => results.length });
  return workflow({ name: "fan", start: split }).fanOut(split, all).fanIn(all, join).build();
}

/** So many reviews open at once in one run. */
function batch() {
  const split = executor({
    id: "split",
    input: z.number(),
    sends: z.string(),
    run(count, ctx) {
      for (let n = 0; n < count; n++) ctx.send(draftText(n));
    },
  });
  const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "One of many", body }) });
  const done = executor({ id: "done", input: review.approved, run: () => 1 });
  return workflow({ name: "batch", start: split }).edge(split, review).edge(review.approved, done).build();
}

function chat(maxTurns) {
  const participants = ["ann", "bob", "cy"].map(speaker);
  return groupChat({ name: "chat", participants, maxTurns, limits: { tokens: 1e9 } });
}

function stream() {
  const talker = speaker("talker");
  const talk = executor({
    id: "talk",
    input: z.number(),
    run: async (tokens, ctx) => (await ctx.ask(talker, `Say ${tokens} words.`)).text.length,
  });
  return workflow({ name: "stream", start: talk, agents: [talker] }).build();
}

/** `work` is what its one step waits for. */
function interrupted(work = () => {}) {
  const step = executor({ id: "step", input: z.number(), run: async (n) => (await work()) ?? draftText(n) });
  return workflow({ name: "interrupted", start: step }).build();
}

export const WORKFLOWS = { scatter, fan, batch, chat, stream, interrupted };
