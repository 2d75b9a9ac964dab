import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import express from "express";
import { closeNow } from "../../http/server.js";
import { type Clock, systemClock } from "../../runtime/clock.js";
import { isLocal, loopbackGuard } from "../loopback-guard.js";
import { Changes, type Truthy } from "./changes.js";
import { Delivery } from "./delivery.js";
import { Refusal } from "./errors.js";
import { type Fault, type FaultHandle, Faults } from "./faults.js";
import { Files } from "./files.js";
import { History } from "./history.js";
import { httpTransport } from "./http-transport.js";
import { BOT_USER_ID, TEAM } from "./identity.js";
import { botNameOf, type Manifest } from "./manifest.js";
import { Person } from "./person.js";
import { remove } from "./posting.js";
import { rateLimiter } from "./rate-limits.js";
import { sampleWorkspace } from "./sample-workspace.js";
import { type DisconnectReason, Sockets } from "./sockets.js";
import { openStorage } from "./storage.js";
import { RESPONSE_URL, SOCKET_URL, Tickets, TRIGGER } from "./tickets.js";
import type { Ack, Message, SlackEvent } from "./types.js";
import { Views } from "./views.js";
import { type Call, webApi } from "./web-api.js";
import { Workspace, type WorkspaceSeed } from "./workspace.js";
import type { World } from "./world.js";

export interface SlackStandInOptions {
  /** Decides the scopes, the slash commands and the events. */
  manifest: Manifest;
  clock?: Clock;
  /** A SQLite file in which the chat outlives the process. */
  stateFile?: string;
  workspace?: WorkspaceSeed;
  rateLimits?: boolean;
  /** How long, in real time, an ack is listened for before an action resolves as not acked. */
  ackPatienceMs?: number;
}

export interface SlackStandIn {
  /** For `slackApiUrl`. */
  readonly apiUrl: string;
  readonly botToken: string;
  readonly appToken: string;
  readonly signingSecret: string;
  readonly botUserId: string;
  readonly teamId: string;
  readonly workspace: Workspace;
  readonly files: Files;
  /** Every call the app has made, oldest first. */
  readonly calls: readonly Call[];
  manifest(): Manifest;
  setManifest(manifest: Manifest): void;

  as(user: string): Person;
  /** A channel's top-level messages, oldest first. Each is a snapshot: later edits do not change it. */
  messages(channel: string): Message[];
  /** The replies to a message, oldest first, without the message itself. */
  thread(channel: string, ts: string): Message[];
  /** The id of a person's direct messages with the app, or with `other`. */
  directChannel(user: string, other?: string): string;
  deleteMessage(message: Pick<Message, "channel" | "ts">): void;
  /** Resolves with the first truthy value, read again after every change. */
  until<T>(read: () => T): Promise<Truthy<T>>;
  /** Calls back after every change, until the returned function is called. */
  watch(watcher: () => void): () => void;

  /** Switches from Socket Mode to signed HTTP requests. */
  deliverTo(url: string): void;
  redeliver(event: SlackEvent, retry?: number): Promise<Ack>;
  fault(method: string, fault: Fault): FaultHandle;
  openSockets(): number;
  dropSockets(): void;
  /** The open connections carry nothing more and are not closed, as when a router forgets them. */
  silenceSockets(): void;
  /** Sends a `disconnect` frame, by default the one that asks for a fresh connection. */
  disconnect(reason?: DisconnectReason): void;
  close(): Promise<void>;
}

/** A strict local Slack, for real Bolt to talk to, on a free loopback port. */
export async function startSlackStandIn(options: SlackStandInOptions): Promise<SlackStandIn> {
  const { clock = systemClock, rateLimits = true, ackPatienceMs = 5000 } = options;
  const changes = new Changes();
  const storage = openStorage(options.stateFile, changes);
  const workspace = new Workspace(storage, options.workspace ?? sampleWorkspace);
  const history = new History(storage, clock);
  const sockets = new Sockets(changes);
  const delivery = new Delivery(sockets.send, clock, changes, ackPatienceMs);

  const app = express().use(loopbackGuard);
  // No idle timeout: closing a connection just as the client reuses it would be a fault nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, app).listen(0, "127.0.0.1");
  await once(server, "listening");
  const world: World = {
    manifest: options.manifest,
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    clock,
    workspace,
    history,
    delivery,
    files: new Files(storage),
    views: new Views(storage),
    triggers: new Tickets(clock, TRIGGER),
    responseUrls: new Tickets(clock, RESPONSE_URL),
    socketUrls: new Tickets(clock, SOCKET_URL),
  };

  const tokens = { bot: `xoxb-${randomUUID()}`, app: `xapp-${randomUUID()}` };
  const signingSecret = randomUUID();
  const faults = new Faults();
  const calls: Call[] = [];
  app.use(webApi({ world, tokens, faults, calls, changes, limiter: rateLimits ? rateLimiter(clock) : undefined }));
  server.on("upgrade", (request, stream, head) => {
    if (mayConnect(world, request)) sockets.accept(request, stream, head);
    else stream.destroy();
  });

  function setManifest(manifest: Manifest): void {
    world.manifest = manifest;
    workspace.addUser({ id: BOT_USER_ID, name: botNameOf(manifest), is_bot: true });
  }
  setManifest(options.manifest);

  return {
    apiUrl: `${world.origin}/api/`,
    botToken: tokens.bot,
    appToken: tokens.app,
    signingSecret,
    botUserId: BOT_USER_ID,
    teamId: TEAM.id,
    workspace,
    files: world.files,
    calls,
    manifest: () => world.manifest,
    setManifest,
    as: (user) => new Person(world, user),
    messages: (channel) => history.topLevel(workspace.channel(channel).id),
    thread: (channel, ts) => history.replies(workspace.channel(channel).id, ts),
    directChannel: (user, other) => workspace.directChannel(user, other).id,
    deleteMessage({ channel, ts }) {
      const message = history.find(channel, ts);
      if (!message) throw new Refusal(`There is no message ${ts}.`);
      remove(world, message);
    },
    until: (read) => changes.until(read),
    watch: (watcher) => changes.watch(watcher),
    deliverTo(url) {
      delivery.transport = httpTransport(url, signingSecret);
    },
    redeliver: (event, retry = 1) => delivery.sendEvent(event, retry),
    fault: (method, fault) => faults.add(method, fault),
    openSockets: () => sockets.open.length,
    dropSockets: () => sockets.drop(),
    silenceSockets: () => sockets.silence(),
    disconnect: (reason = "refresh_requested") => sockets.disconnect(reason),
    async close() {
      delivery.close();
      sockets.close();
      await closeNow(server);
      storage.close();
    },
  };
}

function mayConnect({ socketUrls }: World, request: IncomingMessage): boolean {
  try {
    socketUrls.redeem(request.url?.match(/^\/link\/([\w-]+)/)?.[1] ?? "");
    return isLocal(request);
  } catch {
    return false;
  }
}
