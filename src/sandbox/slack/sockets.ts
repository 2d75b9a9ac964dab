import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type RawData, WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import type { Changes } from "./changes.js";
import { APP_ID } from "./identity.js";
import { ackWith, type Outcome, TIMED_OUT, type Transport, UNREACHABLE } from "./transport.js";

/** Bolt drops a connection that has not been pinged for 30 seconds of real time. */
const PING_EVERY_MS = 10_000;

const SERVER_OPTIONS = { noServer: true, clientTracking: false, closeTimeout: 1000 };

const AckFrame = z.object({ envelope_id: z.string(), payload: z.unknown().optional() });

export type DisconnectReason = "warning" | "refresh_requested" | "link_disabled";

/** The Slack end of Socket Mode. */
export class Sockets {
  readonly #server = new WebSocketServer(SERVER_OPTIONS);
  /** For each connection, oldest first: the envelopes that await its ack. */
  readonly #connections = new Map<WebSocket, Map<string, (outcome: Outcome) => void>>();
  #sent = 0;

  constructor(private readonly changes: Changes) {}

  get open(): WebSocket[] {
    return [...this.#connections.keys()].filter(
      ({ readyState, isPaused }) => readyState === WebSocket.OPEN && !isPaused,
    );
  }

  accept(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.#server.handleUpgrade(request, stream, head, (socket) => this.#greet(socket));
  }

  readonly send: Transport = ({ type, payload, retry }, signal) => {
    // Slack may pick any of an app's connections.
    const { open } = this;
    const socket = open[this.#sent++ % open.length];
    const awaited = socket && this.#connections.get(socket);
    if (!awaited) return Promise.resolve(UNREACHABLE);
    const envelope_id = randomUUID();
    const isEvent = type === "events_api";
    const retryFields = isEvent && { retry_attempt: retry?.attempt ?? 0, retry_reason: retry?.reason ?? "" };
    return new Promise<Outcome>((resolve) => {
      awaited.set(envelope_id, resolve);
      signal.addEventListener("abort", () => resolve(TIMED_OUT));
      socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload: !isEvent, ...retryFields }));
    }).finally(() => awaited.delete(envelope_id));
  };

  disconnect(reason: DisconnectReason): void {
    for (const socket of this.open) socket.send(JSON.stringify({ type: "disconnect", reason }));
  }

  drop(): void {
    for (const socket of this.#connections.keys()) socket.terminate();
  }

  silence(): void {
    for (const socket of this.open) socket.pause();
  }

  close(): void {
    for (const socket of this.#connections.keys()) socket.close();
  }

  #greet(socket: WebSocket): void {
    const awaited = new Map<string, (outcome: Outcome) => void>();
    const pings = setInterval(() => socket.isPaused || socket.ping(), PING_EVERY_MS);
    this.#connections.set(socket, awaited);
    socket.on("message", (data) => {
      const ack = parseAck(data);
      if (ack) awaited.get(ack.envelope_id)?.(ackWith(ack.payload));
    });
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      clearInterval(pings);
      this.#connections.delete(socket);
      for (const settle of awaited.values()) settle(UNREACHABLE);
      this.changes.notify();
    });
    const connection_info = { app_id: APP_ID };
    socket.send(JSON.stringify({ type: "hello", num_connections: this.open.length, connection_info, debug_info: {} }));
    this.changes.notify();
  }
}

function parseAck(data: RawData): z.infer<typeof AckFrame> | undefined {
  try {
    return AckFrame.parse(JSON.parse(String(data)));
  } catch {
    return undefined;
  }
}
