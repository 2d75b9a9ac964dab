import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { readVerdict } from "../../src/cli/rehearsal/answers.js";
import { startSampleModel } from "../../src/sandbox/model/index.js";
import { asWriter, isWriting } from "../draft/support.js";
import { countersign, folderWith, oneStep } from "./support.js";

async function modelSaying(...replies) {
  const model = await startSampleModel();
  onTestFinished(model.close);
  model.respondWith(asWriter(() => replies.shift()));
  return { model, env: { OPENAI_BASE_URL: model.baseUrl, OPENAI_API_KEY: model.apiKey } };
}

test("a draft is revised and approved through a pipe, and nothing is left on disk", async () => {
  const { model, env } = await modelSaying("We launch soon.", "We launch on Monday.");
  const cwd = folderWith({
    "countersign.yml": 'workflows: { draft: { review: { approvers: U0X }, publish: { channel: "#news" } } }',
  });
  const input = "name the day\r\na\r\n";
  const { code, stdout, stderr } = await countersign("run draft our launch --style formal", { cwd, env, input });

  expect([code, JSON.parse(stdout)]).toEqual([0, { topic: "our launch", text: "We launch on Monday." }]);
  expect(stderr).toMatch(/▸ write\n.*writer:\n {4}We launch soon\.\n.*version 1.*▸ rewrite.*version 2.*▸ publish/s);
  expect(stderr).toContain("This would be published in #news:\n│ We launch on Monday.");
  expect(stderr).not.toContain("not AI");
  expect(JSON.stringify(model.requests.findLast(isWriting).messages)).toMatch(/Style: formal.*name the day/);
  expect(readdirSync(cwd)).toEqual(["countersign.yml"]);
});

test("with no key, each review says that its text is a sample", async () => {
  const { code, stderr } = await countersign("run draft our launch", { input: "shorter\napprove" });
  expect([code, stderr.match(/^│ Sample model, not AI/gm).length]).toEqual([0, 2]);
});

test("whoever is at the keyboard answers a private preview as the requester", async () => {
  const { code, stderr } = await countersign("run draft our launch --preview", { input: "shorter\na\na\n" });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Private preview, version 2.*Review, version 1/s)]);
});

describe("only an unambiguous word approves", () => {
  test.each([
    ["", 4],
    ["\n\ny\nyes\nok\nlgtm\nr\nno\n", 4],
    ["not approved\n", 4],
    ["a bit shorter\n", 4],
    ["approve if you fix the title\n", 4],
    ["reject: too early\napprove\n", 3],
  ])("after %j nothing is published, and the exit code is %i", async (input, expected) => {
    const { code, stdout, stderr } = await countersign("run draft our launch", { input });
    expect([code, stdout, stderr.includes("would be published")]).toEqual([expected, "", false]);
  });

  test("whatever follows it is feedback", () => {
    const more = fc.stringMatching(/^[ ,.:]{1,2}(if|but|not|when|after) [a-z ]{0,20}$/);
    const property = fc.property(fc.constantFrom("a", "approve", "approved"), more, (word, rest) => {
      expect(readVerdict(word + rest)).toMatchObject({ decision: "revise", feedback: word + rest });
    });
    fc.assert(property, { seed: 7 });
    expect(readVerdict("revise: approve")).toMatchObject({ decision: "revise", feedback: "approve" });
  });
});

test("a question is asked field by field, and again if an answer does not fit", async () => {
  const form = 'z.object({ amount: z.number(), size: z.enum(["S", "M"]), note: z.string().optional() })';
  const body = `ctx.output({ ...(await ctx.ask(question({ name: "q", answer: ${form} }), "Which?")).value, rehearsal: ctx.rehearsal })`;
  const cwd = folderWith({ "workflows/ask.ts": oneStep("ask", body) });
  const { stdout, stderr } = await countersign("run ask x", { cwd, input: "1,500\n1500\nm\n\n" });
  expect(JSON.parse(stdout)).toEqual({ amount: 1500, size: "M", rehearsal: true });
  expect(stderr).toContain("Amount must be a plain number");
  expect((await countersign("run ask x", { cwd, input: "1500\n" })).code).toBe(4);
});

test("the input is a command's text or JSON", async () => {
  const cwd = folderWith({
    "workflows/order.ts": oneStep("order", undefined, { input: "z.object({ item: z.string(), count: z.int() })" }),
    "workflows/echo.ts": oneStep("echo"),
  });
  const run = (...words) => countersign(["run", ...words], { cwd });
  expect(JSON.parse((await run("order", "green tea --count 2")).stdout)).toEqual({ item: "green tea", count: 2 });
  expect(JSON.parse((await run("order", '{"item":"tea","count":3}')).stdout)).toEqual({ item: "tea", count: 3 });
  expect((await run("echo", '{"a":1}')).stdout).toBe('{"a":1}\n');
  expect(await run("order", "{item: tea}")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("looks like JSON"),
  });
  expect((await run("order", '{"item":"tea"}')).stderr).toMatch(/countersign: .*not valid: count/);
  expect((await run("order", "tea")).stderr).toBe(
    "countersign: Count is missing. Write: countersign run order item --count …\n",
  );
});

test("a stalled run says why and exits with 1", async () => {
  const { env } = await modelSaying({ status: 401, code: "invalid_api_key" });
  const { code, stderr } = await countersign("run draft our launch", { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/countersign: The run has stalled\..*OPENAI_API_KEY.*\n$/)]);
});

test("neither a model nor a user can send the terminal an escape sequence", async () => {
  const text = "Hello\u001b[2J\u009b2J\u001b]0;title\u0007\rthere\u202e";
  const { env } = await modelSaying(text);
  const { stdout, stderr } = await countersign(["run", "draft", "topic\u001b[1A"], { env, input: "a\n" });
  expect([..."\u001b\u009b\u0007\r\u202e"].filter((control) => (stdout + stderr).includes(control))).toEqual([]);
  expect(stderr).toContain("Hello[U+001B][2J");
  expect(JSON.parse(stdout).text).toBe(text);
});

test("the sample model says that it does not call an agent's tools, and how to see them run", async () => {
  const source = `import { agent, tool, workflow } from "countersign";
import { z } from "zod";
const restart = tool({ name: "restart", description: "Restarts it.", input: z.object({}), needsApproval: true, run: () => "Done" });
export default workflow({ name: "ops", start: agent({ name: "operator", instructions: "Help.", tools: [restart] }) }).build();`;
  const { stdout } = await countersign("run ops restart it", { cwd: folderWith({ "workflows/ops.ts": source }) });
  expect(stdout).toMatch(/does not call your tools \(restart\).*scriptedModel/);
});
