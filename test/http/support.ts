import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { Wakeup } from "../../src/http/api/wakeup.js";
import { apiApp } from "../../src/http/app.js";
import { routes } from "../../src/http/routes.js";
import { serve } from "../../src/http/server.js";
import { createToken } from "../../src/http/tokens.js";
import approval from "../../workflows/approval/index.js";
import { countersign } from "../cli/support.js";
import draft from "../support/plain-draft.js";
import { REVIEW, testSlack } from "../support/slack.js";

export const DEPLOY = { title: "Deploy 1.4 to production?", body: "Two migrations." };
export const LOCAL = { host: "127.0.0.1", port: 0 };

/** The Slack app with the API on a port that outlives its restarts. `t.ci` is a caller with the usual scopes. */
export async function testApi({ env = {}, review = {}, workflows = [approval, draft], ...options } = {}) {
  const service = { isReady: () => true, api: undefined };
  const responses = [];
  const attach = ({ engine, closing }) => {
    service.api = apiApp({ engine, closing, env, stalledAfter: 86_400_000, version: "1.2.3" });
  };
  const t = await testSlack({ ...options, workflows, review: { channel: REVIEW, ...review }, attach });
  const waits = vi.spyOn(Wakeup.prototype, "within");
  onTestFinished(() => waits.mockRestore());
  const site = routes(() => service);
  const { url, close } = await serve(LOCAL, (request, response) => {
    responses.push(response);
    site(request, response);
  });
  onTestFinished(close);

  function withToken(token) {
    const send = (method, path, body, headers) =>
      fetch(url + (path === "/mcp" ? path : `/api/v1${path}`), {
        method,
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
    async function call(...args) {
      const response = await send(...args);
      return { status: response.status, headers: response.headers, body: await response.json() };
    }
    const post = async (...args) => t.done(call("POST", ...args));
    return {
      token,
      send,
      call,
      post,
      get: (path) => call("GET", path),
      read: async (path) => (await call("GET", path)).body,
      ask: async (review = DEPLOY) => (await post("/reviews", review)).body.id,
      start: async (workflow = "draft", input = { topic: "our launch" }) =>
        (await post("/runs", { workflow, input })).body.id,
      submit: (id, version, text) => t.done(call("PUT", `/reviews/${id}/versions/${version}`, text)),
      follow: (id, last) => send("GET", `/runs/${id}/events`, undefined, last && { "last-event-id": last }),
    };
  }
  const caller = async (name, scopes = ["reviews", "runs"]) =>
    withToken(await createToken(t.app.engine, name, scopes, "test"));
  return Object.assign(t, {
    url,
    responses,
    withToken,
    caller,
    ci: await caller("ci"),
    reviewCard: () => t.card(REVIEW),
    /** The command line, on a connection of its own to the same database. */
    cli: (line) => countersign(line, { env: { DATABASE_URL: t.database } }),
    /** Resolves once so many long-polls or streams have read what there is, and begun to wait. */
    holding: (count) => vi.waitUntil(() => waits.mock.calls.length >= count, { interval: 5, timeout: 20_000 }),
  });
}

/** Server-sent events, up to the first for which `isLast` holds, or to the end of the stream. */
export async function eventsOf(response, isLast = () => false) {
  const input = Readable.fromWeb(response.body);
  const events = [];
  let id: string | undefined;
  for await (const line of createInterface({ input })) {
    if (line.startsWith("id: ")) id = line.slice(4);
    if (!line.startsWith("data: ")) continue;
    events.push({ ...JSON.parse(line.slice(6)), id });
    id = undefined;
    if (isLast(events.at(-1))) break;
  }
  input.destroy();
  return events;
}
