import type { Clock } from "../../runtime/clock.js";
import { TEAM } from "./identity.js";
import type { Storage, Table } from "./storage.js";
import type { Message } from "./types.js";

/** Every message, indexed by channel, by thread and, if it is ephemeral, by the person who sees it. */
export class History {
  readonly #clock: Clock;
  readonly #messages: Table<Message>;
  readonly #counters: Table<number>;
  readonly #lists = new Map<string, Map<string, Message>>();

  constructor(storage: Storage, clock: Clock) {
    this.#clock = clock;
    this.#messages = storage.table("messages");
    this.#counters = storage.table("counters");
    for (const message of this.#messages.all()) this.#index(message);
  }

  /** The clock's time as a `ts`, later than any given out before, even if the clock stands still or goes back. */
  nextTs(): string {
    const micros = Math.max(Math.floor(this.#clock.now()) * 1000, (this.#counters.get("ts") ?? 0) + 1);
    this.#counters.set("ts", micros);
    return `${Math.floor(micros / 1e6)}.${String(micros % 1e6).padStart(6, "0")}`;
  }

  /** Ephemeral messages are found only through `notes`. */
  find(channel: string, ts: string): Message | undefined {
    const message = this.#messages.get(`${channel}/${ts}`);
    return message?.visibleTo ? undefined : message;
  }

  topLevel(channel: string): Message[] {
    return this.#list(channel);
  }

  replies(channel: string, ts: string): Message[] {
    return this.#list(`${channel}/${ts}`);
  }

  notes(user: string): Message[] {
    return this.#list(`notes:${user}`);
  }

  save(message: Message): Message {
    this.#messages.set(`${message.channel}/${message.ts}`, message);
    this.#index(message);
    return message;
  }

  remove(message: Message): void {
    this.#messages.delete(`${message.channel}/${message.ts}`);
    for (const name of listsOf(message)) this.#lists.get(name)?.delete(message.ts);
  }

  /** A message as Slack sends it: without what the stand-in noted about it, and with its thread's summary. */
  onWire(message: Message, withPayload = true): Record<string, unknown> {
    const { channel, pings, unfurls, disguisedLinks, previews, visibleTo, metadata, ...fields } = message;
    const replies = this.replies(channel, message.ts);
    return {
      type: "message",
      team: TEAM.id,
      ...fields,
      ...(metadata && { metadata: withPayload ? metadata : { event_type: metadata.event_type } }),
      ...(replies.length > 0 && {
        thread_ts: message.ts,
        reply_count: replies.length,
        latest_reply: replies.at(-1)?.ts,
      }),
    };
  }

  #list(name: string): Message[] {
    return [...(this.#lists.get(name)?.values() ?? [])];
  }

  #index(message: Message): void {
    for (const name of listsOf(message)) {
      this.#lists.set(name, (this.#lists.get(name) ?? new Map()).set(message.ts, message));
    }
  }
}

function listsOf({ channel, thread_ts, subtype, visibleTo }: Message): string[] {
  if (visibleTo) return [`notes:${visibleTo}`];
  if (!thread_ts) return [channel];
  return subtype === "thread_broadcast" ? [channel, `${channel}/${thread_ts}`] : [`${channel}/${thread_ts}`];
}
