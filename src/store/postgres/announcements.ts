import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Notification, Pool, PoolClient } from "pg";
import type { Json } from "../../workflow/json.js";
import type { Statement } from "../database.js";

const CHANNEL = "countersign";
/** A notification can hold 8,000 bytes. */
const PIECE = 7800;
const RECONNECT_AFTER = 500;

/** Messages between replicas, through NOTIFY. The pieces of a long one arrive together, since they commit together. */
export class Announcements {
  readonly #sender = randomUUID();
  readonly #topics = new EventEmitter();
  readonly #closing = new AbortController();
  #sent = 0;
  #pieces: string[] = [];

  statementsFor(topic: string, message: Json): Statement[] {
    const text = Buffer.from(JSON.stringify([topic, message])).toString("base64");
    const count = Math.ceil(text.length / PIECE);
    // The server drops a notification that repeats another in its transaction, so each is numbered.
    return Array.from({ length: count }, (_, index) => ({
      sql: `SELECT pg_notify('${CHANNEL}', ?)`,
      params: [[this.#sender, this.#sent++, index, count, text.slice(index * PIECE, (index + 1) * PIECE)].join(" ")],
    }));
  }

  listen<Message>(topic: string, hear: (message: Message | undefined) => void): void {
    this.#topics.on(topic, hear);
  }

  /** Resolves once it is listening. From then on it reconnects by itself. */
  async open(pool: Pool): Promise<void> {
    void this.#stayConnected(pool, await this.#connect(pool));
  }

  /** Tells all listeners that messages may have been missed. */
  reportGap(): void {
    for (const topic of this.#topics.eventNames()) this.#topics.emit(topic, undefined);
  }

  close(): void {
    this.#closing.abort();
  }

  async #connect(pool: Pool): Promise<PoolClient> {
    const client = await pool.connect();
    try {
      await client.on("notification", (notification) => this.#hear(notification)).query(`LISTEN ${CHANNEL}`);
      return client;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  async #stayConnected(pool: Pool, first: PoolClient): Promise<void> {
    const { signal } = this.#closing;
    for (let client: PoolClient | undefined = first; ; ) {
      if (client) await once(client, "end", { signal }).catch(() => {});
      client?.release(true);
      await delay(RECONNECT_AFTER, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      client = await this.#connect(pool).catch(() => undefined);
      if (client) this.reportGap();
    }
  }

  #hear({ payload = "" }: Notification): void {
    const [sender, , index, count, piece = ""] = payload.split(" ");
    if (sender === this.#sender) return;
    if (index === "0") this.#pieces = [];
    if (this.#pieces.push(piece) !== Number(count)) return;
    const [topic, message] = JSON.parse(Buffer.from(this.#pieces.splice(0).join(""), "base64").toString());
    this.#topics.emit(topic, message);
  }
}
