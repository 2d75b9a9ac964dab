import { text } from "node:stream/consumers";
import { scriptedModel, testWorkflow } from "countersign/testing";
import { onTestFinished } from "vitest";
import draft from "../../workflows/draft/index.js";
import { listening } from "../support/listening.js";

export const SECRET = `whsec_${Buffer.from("a sample secret of 32 bytes, ok.").toString("base64")}`;

export const scoreOf = (overall) => ({
  clarity: 91,
  completeness: 72,
  accuracy: 83,
  structure: 64,
  overall,
  feedback: "Name the day.",
});

/** Each agent's reply, or a function of the request. By default no two texts are the same. */
export function script(replies = {}) {
  let texts = 0;
  const all = {
    writer: () => `Written text ${++texts}.`,
    reviewer: { value: scoreOf(90) },
    editor: () => `Edited text ${++texts}.`,
    summariser: "The gist.",
    ...replies,
  };
  return (request) => (typeof all[request.agent] === "function" ? all[request.agent](request) : all[request.agent]);
}

export const isWriting = ({ messages }) => messages[0].content.startsWith("You write");

/** For the sample model's server: the writer says this, and passes the AI reviewer. */
export const asWriter = (write) => (request) => {
  if (request.response_format) return JSON.stringify(scoreOf(90));
  return isWriting(request) ? write() : undefined;
};

export async function testDraft({ settings = {}, replies = {}, ...options } = {}) {
  const model = scriptedModel(script(replies));
  const t = await testWorkflow(draft, {
    model,
    settings: { draft: Object.assign(settings, { publish: { channel: "C0NEWS" } }) },
    ...options,
  });
  onTestFinished(t.close);
  return Object.assign(t, {
    agents: () => model.requests.map(({ agent }) => agent),
    lastPrompt: (name) =>
      model.requests
        .findLast(({ agent }) => agent === name)
        .messages.map(({ content }) => content)
        .join("\n"),
    answer: (run, decision, rest = {}) => t.respond(run.requests[0].id, { decision, ...rest }),
  });
}

export const factsOf = (run) =>
  Object.fromEntries(run.requests[0].view.fields.map(({ label, value }) => [label, value]));
export const bodyOf = (run) => run.requests[0].view.body;

/** A webhook's receiver on loopback. It accepts whatever `answers` has no other plan for. */
export async function receiver(...answers) {
  const deliveries = [];
  const origin = await listening(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    deliveries.push({ path: request.url, headers: request.headers, body });
    (answers.shift() ?? (() => response.end()))(response);
  });
  return { deliveries, origin, webhook: { url: `${origin}/in/t0ken?key=s3cret`, secret: { env: "HOOK_SECRET" } } };
}
