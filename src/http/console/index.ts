import { Router } from "express";
import type { Api } from "../api/api.js";
import { routerOf } from "../api/endpoint.js";
import { servePage } from "../page.js";
import { chatEndpoint } from "./chat.js";
import { INSIGHT_ENDPOINTS } from "./runs.js";
import { WORKFLOW_ENDPOINTS } from "./workflows.js";

export const CONSOLE_ENDPOINTS = [...WORKFLOW_ENDPOINTS, ...INSIGHT_ENDPOINTS, chatEndpoint];

/** The page holds no data, so it is open to all. Everything that it asks for needs a token. */
export function consoleRouter(api: Api): Router {
  return Router().use("/api", routerOf(api, CONSOLE_ENDPOINTS)).use(servePage("src/console"));
}
