import { queryObjects } from "node:v8";
import { openAI } from "countersign";
import { expect, test } from "vitest";
import { sampleServer } from "../agent/support.js";

test("model calls that are over leave nothing in memory", async () => {
  const { baseUrl, apiKey } = await sampleServer();
  const model = openAI({ baseUrl, apiKey });
  const request = { agent: "a", messages: [{ role: "user", content: "Hello" }], tools: [], hostedTools: [] };
  const { signal } = new AbortController();
  for (let call = 0; call < 100; call++) await model.respond(request, { signal, onText() {} });
  // Some of what fetch holds is let go only by the collection after the one that finds it unused.
  await expect.poll(() => queryObjects(AbortController), { timeout: 20_000 }).toBeLessThan(50);
});
