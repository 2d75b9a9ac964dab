import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { sendProblem } from "./api/problem.js";

export const SLACK_EVENTS = "/slack/events";
const NOT_FOUND = "Not found. The console is at /console/, and the HTTP API under /api/v1/.";

/** The Slack app, as far as HTTP is concerned. */
export interface Service {
  isReady(): boolean;
  /** Names the part that keeps it from working. Anyone can ask, so the details are left to the log. */
  trouble?(): string | undefined;
  /** Present in HTTP mode. */
  requestListener?: RequestListener;
  /** The HTTP API, the MCP server and the console. They work while Slack is down. */
  api?: RequestListener;
}

export type Routes = (request: IncomingMessage, response: ServerResponse, otherwise?: () => void) => void;

/** Health, and Slack's requests, with no framework in their way. `current` gives nothing until the app has started. */
export function routes(current: () => Service | undefined): Routes {
  return (request, response, otherwise = () => answer(response, 404, NOT_FOUND)) => {
    const service = current();
    const [path = ""] = (request.url ?? "").split("?", 1);
    if (path === SLACK_EVENTS && request.method === "POST") {
      // Slack sends an event again after a 503.
      if (!service?.isReady()) return answer(response, 503, "Not ready");
      if (service.requestListener) return service.requestListener(request, response);
    }
    if (path === "/healthz") return answer(response, 200, "Alive");
    if (path === "/readyz") {
      const trouble = service?.trouble?.();
      if (trouble) return answer(response, 503, `Not ready: see the log about the ${trouble}`);
      return service?.isReady() ? answer(response, 200, "Ready") : answer(response, 503, "Not ready");
    }
    if (!/^\/(?:api|mcp|console|metrics)(?:\/|$)/.test(path)) return otherwise();
    if (service?.api) return service.api(request, response);
    const detail = "Countersign is starting. Try again in a moment.";
    sendProblem(response, { title: "Service Unavailable", status: 503, detail, code: "starting" });
  };
}

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" }).end(`${text}\n`);
}
