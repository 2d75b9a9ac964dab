import { z } from "zod";
import type { Approve } from "../../agent/alone/decide.js";
import { streamAlone } from "../../agent/alone/run.js";
import { PromptSchema } from "../../agent/messages.js";
import type { Speaker } from "../../agent/speaker.js";
import { graphNamed } from "../../runtime/control.js";
import { callOutsideRuns } from "../../runtime/limits/model-access.js";
import { officeFor } from "../../runtime/office.js";
import { messageOf } from "../../workflow/errors.js";
import { ById, endpoint } from "../api/endpoint.js";
import { Problem } from "../api/problem.js";
import type { ChatEvent } from "./protocol.js";

const NOT_HERE = "Nothing can be approved in the console's chat. Decisions are made in Slack, in a run.";

/** The browser holds the conversation and sends all of it each time, so nothing of a chat is stored. */
export const chatEndpoint = endpoint({
  name: "chat",
  summary: "Ask one of a workflow's agents, and stream its answer",
  method: "post",
  path: "/workflows/:id/chat",
  scope: "admin",
  params: ById,
  body: z.strictObject({ agent: z.string().max(200), messages: PromptSchema }),
  async handle({ api: { engine }, params, body, response, signal }) {
    const graph = graphNamed(engine, params.id);
    const agent = graph.agents?.find(({ name }) => name === body.agent) as Speaker<unknown> | undefined;
    if (!agent) throw new Problem(404, "unknown-agent", `"${graph.name}" lists no agent named "${body.agent}".`);

    const send = (event: ChatEvent): unknown => response.write(`data: ${JSON.stringify(event)}\n\n`);
    const approve: Approve = ({ view }) => {
      send({ type: "declined", title: view.title });
      return { reject: NOT_HERE };
    };
    const { clock, options } = engine;
    const office = officeFor(engine, graph.name);
    response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
    try {
      for await (const event of streamAlone(agent, body.messages, {
        model: options.model,
        "~limited": (stop, call) => callOutsideRuns(engine, stop, call),
        clock,
        signal,
        office,
        approve,
      }))
        send(
          event.type === "result"
            ? { type: "result", session: event.result.session, usage: event.result.usage }
            : event,
        );
    } catch (error) {
      send({ type: "failed", problem: messageOf(error) });
    }
    response.end();
  },
});
