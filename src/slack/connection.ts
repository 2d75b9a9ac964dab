import type { RequestListener } from "node:http";
import { App, HTTPReceiver, type Receiver, type ReceiverEvent, SocketModeReceiver } from "@slack/bolt";
import { WebAPIPlatformError, WebAPIRequestError, type WebClientOptions } from "@slack/web-api";
import { ackDuration, secondsSince } from "../telemetry/metrics.js";
import { backoff } from "../workflow/duration.js";
import { CountersignError, StepError } from "../workflow/errors.js";
import type { Desk } from "./desk.js";
import { BAD_TOKEN, rateLimited, slackError } from "./errors.js";
import { onClick } from "./in/clicks.js";
import { onCommand } from "./in/commands.js";
import { onEvent } from "./in/events.js";
import type { Ack } from "./in/intake.js";
import { onSubmission } from "./in/submissions.js";
import { slackLogger } from "./logging.js";

export type Credentials = { botToken: string; apiUrl?: string } & ({ appToken: string } | { signingSecret: string });

export interface Connection {
  /** In HTTP mode, what answers `POST /slack/events`. */
  requestListener?: RequestListener;
  isReady(): boolean;
  close(): Promise<void>;
}

export interface ConnectionHooks {
  /** Whatever was sent before this moment may have been missed. */
  onConnected(): void;
  onFatal(error: CountersignError): void;
  signal: AbortSignal;
}

export const MOST_REQUEST_BYTES = 4 * 1024 * 1024;
const LONGEST_RECONNECT_PAUSE = 30_000;
const OPEN = "apps.connections.open";

export async function connect(
  desk: Desk,
  credentials: Credentials,
  client: WebClientOptions,
  hooks: ConnectionHooks,
): Promise<Connection> {
  const logger = slackLogger(desk.engine.log);
  if ("signingSecret" in credentials) {
    const receiver = new HTTPReceiver({
      signingSecret: credentials.signingSecret,
      logger,
      bodyLimit: MOST_REQUEST_BYTES,
    });
    listen(desk, receiver, credentials, client);
    hooks.onConnected();
    return {
      requestListener: namingTheLimit(desk, receiver.requestListener),
      isReady: () => true,
      close: async () => {},
    };
  }

  const receiver = new SocketModeReceiver({
    appToken: credentials.appToken,
    logger,
    installerOptions: { clientOptions: { ...client, fetch: fetchOrFail } },
  });
  const socket = receiver.client;
  listen(desk, receiver, credentials, client);
  const open = socket.start.bind(socket);
  const openPatiently = (): ReturnType<typeof open> => keepTrying(desk, open, hooks.signal);
  await openPatiently();
  hooks.onConnected();

  // The client reconnects through `start`, and would turn its failure into an unhandled rejection.
  socket.start = () =>
    openPatiently().catch((error) => {
      if (!hooks.signal.aborted) hooks.onFatal(error);
      return { ok: false };
    });
  socket.on("connected", hooks.onConnected);
  return { isReady: () => socket.websocket?.isActive() ?? false, close: () => receiver.stop() };
}

/** Bolt's own refusal has no words. It is left with the bodies that come without a length. */
function namingTheLimit({ engine: { log } }: Desk, listener: RequestListener): RequestListener {
  return (request, response) => {
    const bytes = Number(request.headers["content-length"] ?? 0);
    if (bytes <= MOST_REQUEST_BYTES) return listener(request, response);
    log.warn({ bytes, limit: MOST_REQUEST_BYTES }, "A request to Slack's endpoint was too large");
    request.resume();
    response
      .writeHead(413, { "content-type": "text/plain" })
      .end(`A request can have ${MOST_REQUEST_BYTES} bytes at most.\n`);
  };
}

/**
 * After a 429 or most error codes, `token_revoked` among them, the socket's client would try again by itself for ever,
 * five seconds later each time. A request that fails outright it leaves to `keepTrying`.
 */
const fetchOrFail: WebClientOptions["fetch"] = async (url, init) => {
  const response = await fetch(url, init as RequestInit);
  if (response.status === 429) throw rateLimited(Number(response.headers.get("retry-after") ?? 0) * 1000 || 0);
  const body = (await response.clone().json()) as { ok: boolean; error: string };
  if (!body.ok) throw slackError(OPEN, undefined, new WebAPIPlatformError(body));
  return response;
};

async function keepTrying<T>({ engine }: Desk, open: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let failures = 1; ; failures++) {
    signal.throwIfAborted();
    try {
      return await open();
    } catch (cause) {
      const thrown = cause instanceof WebAPIRequestError && cause.original;
      const error = thrown instanceof StepError ? thrown : slackError(OPEN, undefined, cause);
      if (error.code === BAD_TOKEN) throw badAppToken(error.message);
      if (failures === 1) engine.log.warn({}, `${error.message} Trying again until it connects.`);
      const pause = Math.min(backoff(failures), LONGEST_RECONNECT_PAUSE);
      await engine.clock.sleep(Math.max(pause, error.retryAfterMs), signal);
    }
  }
}

export function badAppToken(problem: string): CountersignError {
  const advice = "SLACK_APP_TOKEN must be an app-level token (xapp-…) with the scope connections:write.";
  return new CountersignError(BAD_TOKEN, `${problem} ${advice}`);
}

function listen(desk: Desk, receiver: Receiver, { botToken }: Credentials, clientOptions: WebClientOptions): void {
  class StoringApp extends App {
    // Bolt acks an event before any listener runs. Stored here, a failed write means no ack, and Slack sends it again.
    override async processEvent(event: ReceiverEvent): Promise<void> {
      const start = performance.now();
      async function ack(answer: unknown): Promise<void> {
        await event.ack(answer);
        ackDuration(secondsSince(start), { kind: event.body.type ?? "command" });
      }
      await onEvent(desk, event.body);
      return super.processEvent({ ...event, ack });
    }
  }
  const app = new StoringApp({
    receiver,
    authorize: async () => ({ botToken, botUserId: desk.bot.userId }),
    clientOptions: { ...clientOptions },
    logger: slackLogger(desk.engine.log),
    convoStore: false,
  });
  const anything = /^/;
  app.command(anything, ({ body, ack }) => onCommand(desk, body, ack as Ack));
  app.action(anything, ({ body, ack }) => onClick(desk, body, ack as Ack));
  app.view(anything, ({ body, ack }) => onSubmission(desk, body, ack as Ack));
}
