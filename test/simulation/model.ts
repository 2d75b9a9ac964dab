import { sampleAnswer } from "../../src/sandbox/model/answer.js";
import { completionOf } from "../../src/sandbox/model/completion.js";
import { ChatRequest } from "../../src/sandbox/model/protocol.js";
import { refundAnswer } from "../../src/sandbox/model/refund.js";
import { researchAnswer } from "../../src/sandbox/model/research.js";
import { responseOf, SearchRequest } from "../../src/sandbox/model/responses.js";
import { MINUTE } from "./timeline.js";

export const MODEL_URL = "http://model.invalid/v1";

/** Too long for a card, and for one published message. */
const PADDING = `\n\n${"More of the same. ".repeat(100)}`.repeat(9);

/** The sample model's structured answers, and prose that is never the same twice. */
export function simulatedModel({ chance, newMark }) {
  function answerTo(request) {
    if (request.response_format)
      return refundAnswer(request) ?? researchAnswer(request) ?? { text: sampleAnswer(request) };
    const mayRunLong = request.messages.some(({ content }) => content.startsWith("Topic:"));
    return { text: `Here is ${newMark("text")}.${mayRunLong && chance.happens(0.05) ? PADDING : ""}` };
  }

  function answer({ url, body }, refusal) {
    if (refusal) return { status: refusal, headers: { "retry-after": "3" }, body: { error: { message: "Not now." } } };
    const [schema, encode] = url.pathname.endsWith("/responses")
      ? [SearchRequest, responseOf]
      : [ChatRequest, completionOf];
    const request = schema.parse(JSON.parse(body));
    return { status: 200, body: encode(request, answerTo(request)).whole };
  }

  return { name: "model", slowest: MINUTE, stakes: () => 1, answer };
}
