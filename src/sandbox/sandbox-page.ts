import express, { type ErrorRequestHandler, type Response, Router } from "express";
import { ZodError, z } from "zod";
import { servePage } from "../http/page.js";
import { loopbackGuard } from "./loopback-guard.js";
import { perform } from "./perform.js";
import { Action, Outlook, type Screen, type Verdict } from "./protocol.js";
import { screenOf } from "./screen.js";
import type { SlackStandIn } from "./slack/index.js";

const DEFAULT_HINTS = [
  "As Ana, type `/draft our spring launch` in #general.",
  "Switch to Ben to review it: nobody approves their own run.",
  "Ask for changes in the card's thread, or press *Approve*.",
];

export interface SandboxPageOptions {
  slack: SlackStandIn;
  /** The first steps to suggest, each a line of mrkdwn. */
  hints?: readonly string[];
}

/** The chat page, to mount at `/`. Its guard and its headers also cover whatever is mounted after it. */
export function sandboxPage({ slack, hints = DEFAULT_HINTS }: SandboxPageOptions): Router {
  return Router()
    .use(loopbackGuard, servePage("src/sandbox/page"))
    .get("/sandbox/screen", (request, response) => {
      const outlook = Outlook.parse(request.query);
      streamScreens(slack, response, () => screenOf(slack, outlook, hints));
    })
    .post("/sandbox/actions", express.json({ limit: "1mb" }), async (request, response) => {
      response.json(await perform(slack, Action.parse(request.body)));
    })
    .post("/sandbox/files", express.raw({ limit: "100mb" }), async ({ query, body }, response) => {
      response.json(await perform(slack, Action.parse({ user: query.user, deed: { ...query, type: "share" } }), body));
    })
    .get("/sandbox/files/:id", ({ params: { id } }, response) => {
      const file = slack.files.get(id);
      // Never shown as a page of the sandbox's own, whatever it holds.
      if (file) response.attachment(file.name).type("application/octet-stream").send(slack.files.bytesOf(id));
      else response.sendStatus(404);
    })
    .use("/sandbox", explainBadRequest);
}

/** Server-sent events, each a whole screen, so a page that reconnects has missed nothing. */
function streamScreens(slack: SlackStandIn, response: Response, read: () => Screen): void {
  let sent = JSON.stringify(read());
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  response.write(`retry: 1000\ndata: ${sent}\n\n`);
  const push = (): void => {
    // A page that has stopped reading is sent the newest screen when it resumes, and none of those in between.
    if (response.writableNeedDrain) return;
    const screen = JSON.stringify(read());
    if (screen !== sent) response.write(`data: ${screen}\n\n`);
    sent = screen;
  };
  response.on("drain", push).on("close", slack.watch(push));
}

const explainBadRequest: ErrorRequestHandler = (error, _request, response, next) => {
  // Errors from the body parser carry a status.
  const status = error instanceof ZodError ? 400 : error.status;
  if (!status) return next(error);
  const problem = error instanceof ZodError ? z.prettifyError(error) : error.message;
  response.status(status).json({ problem } satisfies Verdict);
};
