import { EventSourceParserStream } from "eventsource-parser/stream";
import type { ProblemBody } from "../http/api/problem.js";

const TOKEN = "countersign-token";

/** Fired on the window when the server no longer takes the token. */
export const TOKEN_REFUSED = "token-refused";

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor({ status, code, detail }: ProblemBody) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** The token travels only in a header, so it reaches no address bar, history or access log. */
export function keepToken(token: string | undefined): void {
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
}

export function hasToken(): boolean {
  return localStorage.getItem(TOKEN) !== null;
}

/** Paths are relative to the page, which a proxy may serve under a prefix. */
export function runPath(id: string, api: "public" | "console" = "public"): string {
  return `${api === "public" ? "../api/v1" : "api"}/runs/${encodeURIComponent(id)}`;
}

export function workflowPath(name: string): string {
  return `api/workflows/${encodeURIComponent(name)}`;
}

interface Asking {
  /** Makes it a POST. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

async function send(path: string, { body, headers, signal }: Asking): Promise<Response> {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { ...headers, authorization: `Bearer ${localStorage.getItem(TOKEN)}` },
    body: body && JSON.stringify(body),
    signal,
  }).catch((cause) => {
    throw new Error("Countersign did not answer. Is it running?", { cause });
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 401) dispatchEvent(new Event(TOKEN_REFUSED));
  // A proxy's own error page is no JSON.
  throw new Refusal(await response.json().catch(() => ({ status, detail: `The server answered ${status}.` })));
}

export async function ask<T>(path: string, asking: Asking = {}): Promise<T> {
  return (await send(path, asking)).json();
}

/** Hands on server-sent events until the server ends them. `EventSource` could not send the token. */
export async function listen<T>(path: string, asking: Asking, onEvent: (event: T, id?: string) => void): Promise<void> {
  const { body } = await send(path, asking);
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read())
    onEvent(JSON.parse(next.value.data), next.value.id);
}
