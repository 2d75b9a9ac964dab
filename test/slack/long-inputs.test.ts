import { executor, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { GENERAL, testSlack } from "../support/slack.js";

const Post = z.object({
  title: z.string().max(20),
  owner: z.string(),
  text: z.string().meta({ inputs: 3 }).optional(),
});

async function formAfter(typed) {
  const start = executor({ id: "keep", input: Post, run: (post) => post });
  const t = await testSlack({ workflows: [workflow({ name: "post", start }).build()] });
  await t.ana.command(GENERAL, `/post ${typed}`);
  await t.slack.until(() => t.ana.modal());
  return t;
}

test("a text is typed into several inputs and arrives as one", async () => {
  const t = await formAfter("News");
  const [first, last] = ["a".repeat(3000), "b".repeat(3000)];
  await t.done(t.ana.submit({ Owner: "me", Text: first, "Text, part 3": last }));
  expect((await t.run()).outputs[0].text).toBe(`${first}\n\n${last}`);
});

test("a command's long text comes through the form unchanged", async () => {
  const text = ["word ".repeat(900), "line\n  ".repeat(600), "x".repeat(5000)].join("");
  const t = await formAfter(`News --text ${text}`);
  await t.done(t.ana.submit({ Owner: "me" }));
  expect((await t.run()).outputs[0].text).toBe(text);
});

test("what is too long for its field is refused, not cut", async () => {
  const t = await formAfter("A title of more than twenty characters");
  expect((await t.ana.submit({ Owner: "me" })).body.errors).toEqual({ title: expect.stringContaining("20") });
});
