import type { APIError } from "openai";
import { StepError } from "../../workflow/errors.js";
import type { ModelRequest } from "../model.js";
import type { Endpoint } from "./endpoint.js";

const QUOTA = new Set(["insufficient_quota", "credit_balance_exhausted", "billing_hard_limit_reached"]);
const LONGEST_WAIT = 60 * 60_000;

/**
 * Says in our own words why a call failed. The server's text is dropped, even as a cause:
 * it can echo the key or the prompt, and errors reach cards and logs.
 */
export function failureOf(error: Partial<APIError>, { settings }: Endpoint, request: ModelRequest): StepError {
  const { code, type, param, headers } = error;
  // Some gateways answer 200 before the model has, and then give the real status as the error's code.
  const status = error.status ?? (typeof code === "number" && code >= 400 && code < 600 ? code : undefined);
  // A server that turned the request away ran none of its hosted tools.
  const untouched = error.status !== undefined && error.status < 500 && status !== 408 && status !== 424;
  const lasting = (name: string, message: string): StepError => new StepError(name, message, { untouched });
  const passing = (name: string, message: string): StepError =>
    new StepError(name, message, { untouched, transient: true, retryAfterMs: retryAfter(headers) });

  if (status === 402 || QUOTA.has(code ?? "") || QUOTA.has(type ?? "")) {
    return lasting("model-quota", "The model account is out of credit or quota. Top it up, then retry.");
  }
  if (code === "context_length_exceeded") {
    return lasting("model-context", "The request is too long for the model. Shorten it, or use a larger model.");
  }
  // Only its words tell this from a limit that waiting clears.
  if (code === "rate_limit_exceeded" && error.message?.includes("Request too large for")) {
    const advice = "Shorten it, or have the limit raised.";
    return lasting("model-context", `The request is larger than the account's tokens per minute. ${advice}`);
  }
  if (code === "content_filter" || code === "content_policy_violation") {
    return lasting("model-filtered", "The provider's content filter refused the request. Reword it.");
  }
  const noSuchApi = (status === 404 && !code) || status === 405 || status === 501;
  if (
    request.hostedTools.length > 0 &&
    (noSuchApi || (status === 400 && /^tools(\[\d+\]\.type)?$/.test(param ?? "")))
  ) {
    return lacksHostedTools(request);
  }
  if (status === 424) {
    return passing("model-unavailable", "The provider could not reach a hosted MCP server. Check its url and headers.");
  }
  if (status === undefined && code?.startsWith?.("invalid_")) {
    return lasting("model-bad-request", "The model server refused the request. Reword it, or check the agent's tools.");
  }
  if (status === 429 || code === "rate_limit_exceeded") {
    return passing("model-rate-limit", "The model's rate limit was reached. Retry in a while.");
  }
  if (status === undefined) {
    return passing(
      "model-unreachable",
      `The model server could not be reached, or broke off. Check that it is up and that ${settings.url} is right.`,
    );
  }
  if (status === 401 || status === 403) {
    return lasting("model-auth", `The model server refused the credentials (HTTP ${status}). Check ${settings.key}.`);
  }
  if (status === 404) {
    return lasting(
      "model-not-found",
      `The model server has no such model or address (HTTP 404). Check ${settings.model} and ${settings.url}.`,
    );
  }
  if (status === 408 || status === 409 || status >= 500) {
    return passing("model-unavailable", `The model server failed (HTTP ${status}). Retry in a while.`);
  }
  const detail = [`HTTP ${status}`, ...[code, param].filter(isIdentifier)].join(", ");
  return lasting(
    "model-bad-request",
    `The model server refused the request (${detail}). Check that the model supports the agent's settings and tools.`,
  );
}

export function lacksHostedTools({ agent, hostedTools }: ModelRequest): StepError {
  const names = [...new Set(hostedTools.map(({ type }) => type))].join(", ");
  const message = `"${agent}" uses hosted tools (${names}) that this model or server lacks. Use an OpenAI or Azure model that has them.`;
  return new StepError("no-hosted-tools", message, { untouched: true });
}

function isIdentifier(text: unknown): boolean {
  return typeof text === "string" && /^[a-z_.]{1,40}$/.test(text);
}

function retryAfter(headers: Headers | undefined): number {
  const after = headers?.get("retry-after") ?? "";
  const wait = Number(headers?.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return wait > 0 ? Math.min(Math.ceil(wait), LONGEST_WAIT) : 0;
}
