import { Changes } from "../../src/sandbox/slack/changes.js";
import { Delivery } from "../../src/sandbox/slack/delivery.js";
import { Faults } from "../../src/sandbox/slack/faults.js";
import { Files } from "../../src/sandbox/slack/files.js";
import { History } from "../../src/sandbox/slack/history.js";
import { httpTransport } from "../../src/sandbox/slack/http-transport.js";
import { BOT_USER_ID } from "../../src/sandbox/slack/identity.js";
import { Person } from "../../src/sandbox/slack/person.js";
import { rateLimiter } from "../../src/sandbox/slack/rate-limits.js";
import { sampleWorkspace } from "../../src/sandbox/slack/sample-workspace.js";
import { openStorage } from "../../src/sandbox/slack/storage.js";
import { RESPONSE_URL, SOCKET_URL, Tickets, TRIGGER } from "../../src/sandbox/slack/tickets.js";
import { Views } from "../../src/sandbox/slack/views.js";
import { webApi } from "../../src/sandbox/slack/web-api.js";
import { Workspace } from "../../src/sandbox/slack/workspace.js";

export const SLACK_URL = "http://slack.invalid";
export const CREDENTIALS = { botToken: "xoxb-simulated", signingSecret: "simulated", apiUrl: `${SLACK_URL}/api/` };

/** Slack has no idempotency key, so a post that it takes later than this after it was sent cannot be told from a lost one. */
export const SLOWEST_WRITE = 1500;

function parse({ pathname }, body) {
  if (pathname.startsWith("/upload/")) return Buffer.from(body);
  return pathname.startsWith("/respond/") ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
}

/** The sandbox's strict stand-in, reached without a socket. */
export function simulatedSlack(world, manifest) {
  const { timeline, chance, odds, server, count } = world;
  const clock = timeline.clock();
  const changes = new Changes();
  const storage = openStorage(undefined, changes);
  const [workspace, history] = [new Workspace(storage, sampleWorkspace), new History(storage, clock)];
  workspace.addUser({ id: BOT_USER_ID, name: "countersign", is_bot: true });

  const signed = httpTransport(`http://${server.host}/slack/events`, CREDENTIALS.signingSecret);
  // The app ignores the echoes of its own posts, which are most events. A few show that it does.
  const isEcho = ({ event }) => event?.user === BOT_USER_ID || event?.subtype === "message_changed";
  const transport = async (parcel, signal) =>
    isEcho(parcel.payload) && chance.happens(0.9) ? { acked: true } : signed(parcel, signal);
  const state = {
    manifest,
    origin: SLACK_URL,
    clock,
    workspace,
    history,
    delivery: new Delivery(transport, clock, changes, 5000),
    files: new Files(storage),
    views: new Views(storage),
    triggers: new Tickets(clock, TRIGGER),
    responseUrls: new Tickets(clock, RESPONSE_URL),
    socketUrls: new Tickets(clock, SOCKET_URL),
  };
  const calls = [];
  const tokens = { bot: CREDENTIALS.botToken, app: "" };
  const router = webApi({ world: state, tokens, faults: new Faults(), calls, changes, limiter: rateLimiter(clock) });

  function answer({ url, method, headers, body }, refusal) {
    if (refusal) return { status: refusal, headers: { "retry-after": String(chance.pick([1, 5, 30])) }, body: "" };

    return new Promise((resolve, reject) => {
      const reply = { status: 200, headers: {} };
      const response = {
        status: (status) => Object.assign(reply, { status }) && response,
        set: (name, value) => Object.assign(reply.headers, { [name]: value }) && response,
        json: (result) => resolve({ ...reply, body: result }),
      };
      const request = {
        method,
        url: url.pathname,
        headers: { authorization: headers.authorization },
        body: parse(url, body),
      };
      router(request, response, (error) => reject(error ?? new Error(`Slack has no ${url.pathname}.`)));
    });
  }

  /** From Slack to the server. Requests overtake each other, come twice and get lost, and so do acks. */
  async function deliver(request) {
    const fault = chance.happens(odds.inbound) && chance.pick(["late", "repeat", "lost", "lost ack"]);
    if (fault) count("inbound faults", fault);
    if (fault === "repeat") timeline.after(chance.between(1, 5000), () => server.receive(request));
    await clock.sleep(chance.between(1, fault === "late" ? 2900 : 40));
    const reply = fault !== "lost" && (await server.receive(request));
    if (!reply || fault === "lost ack") throw new Error("No answer.");
    return reply;
  }

  /** Everything that the app has posted or people have typed, threads included. */
  const messages = () =>
    workspace.channels
      .all()
      .flatMap(({ id }) => history.topLevel(id))
      .flatMap((message) => [message, ...history.replies(message.channel, message.ts)]);

  const stakes = ({ url }) => (url.pathname.endsWith("chat.postMessage") ? 2 : 1);
  const as = (id) => new Person(state, id);
  return { name: "slack", slowest: SLOWEST_WRITE, stakes, answer, deliver, messages, as, calls, workspace, history };
}
