import type { Pool, PoolClient, QueryConfig } from "pg";
import { CountersignError } from "../../workflow/errors.js";
import {
  type Database,
  type OpenOptions,
  type Role,
  refusalOf,
  type SqlValue,
  type Statement,
  StorageError,
} from "../database.js";
import { migrations } from "../migrations.js";
import { describe, troubleOf } from "./errors.js";
import type { PostgresFleet } from "./fleet.js";
import { formatOf, migrate, refuseUnfit } from "./migrate.js";
import { openStorePool, patiently } from "./pool.js";
import { acceptable } from "./values.js";

const CONNECTIONS = 10;
const DIVISION_BY_ZERO = "22012";
const DEADLOCK = "40P01";
const PROBE: Statement[] = [
  { sql: "INSERT INTO marks (name, at) VALUES ('probe', 0) ON CONFLICT DO NOTHING", params: [] },
  { sql: "DELETE FROM marks WHERE name = 'probe'", params: [] },
];

export async function openPostgres(
  url: string,
  role: Role,
  { create = role === "driver" }: OpenOptions = {},
): Promise<Database> {
  const pool = openStorePool(url, CONNECTIONS);
  try {
    const format = await formatOf(pool);
    if (format === 0) await refuseUnfit(pool);
    if (format === 0 && !create)
      throw new CountersignError(
        "no-database",
        "Countersign has not used this PostgreSQL database yet. Start it first.",
      );
    if (format > 0 && format < migrations.length && role === "visitor") {
      const message = "The PostgreSQL database is of an older Countersign. Start this one first, which upgrades it.";
      throw new CountersignError("database-too-old", message);
    }
    if (format < migrations.length) await migrate(pool);
    const db = new PostgresDatabase(pool);
    if (role === "driver") db.fleet = new (await import("./fleet.js")).PostgresFleet(url, db);
    return db;
  } catch (cause) {
    await pool.end();
    if (cause instanceof CountersignError) throw cause;
    const message = `The PostgreSQL database cannot be opened: ${describe(cause)}. Check DATABASE_URL, and that the server is running.`;
    throw new CountersignError("database", message, { cause });
  }
}

class PostgresDatabase implements Database {
  fleet: PostgresFleet | undefined;
  trouble: string | undefined;
  readonly #pool: Pool;
  readonly #prepared = new Map<string, QueryConfig>();
  readonly #underWay = new Set<Promise<unknown>>();
  #checking: Promise<unknown> | undefined;
  #closed: Promise<void> | undefined;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  get underWay(): Promise<unknown>[] {
    return [...this.#underWay];
  }

  async query<Row>(sql: string, params: SqlValue[] = []): Promise<Row[]> {
    return (await this.#connected((client) => client.query(this.#prepare(sql, params)))).rows;
  }

  async commit(statements: Statement[]): Promise<void> {
    const refused = await this.#connected((client) => this.#transact(client, statements));
    if (refused) throw refusalOf(refused);
    for (const statement of statements) statement.onCommit?.();
  }

  async probe(): Promise<void> {
    const cleared = (): void => {
      this.trouble = undefined;
      // A commit whose answer was lost has been announced to every replica but this one.
      this.fleet?.reportGap();
    };
    await this.commit(PROBE).then(cleared, () => {});
  }

  /** Finds out whether there is trouble, which a replica with no work would not notice. */
  check(): void {
    if (this.trouble) return;
    this.#checking ??= this.commit(PROBE)
      .catch(() => {})
      .then(() => {
        this.#checking = undefined;
      });
  }

  /** The server's log, standbys and backups are beyond our reach. */
  async scrub(): Promise<void> {
    const tables = await this.query<{ name: string }>(
      "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()",
    );
    for (const { name } of tables) await this.#connected((client) => client.query(patiently(`VACUUM ${name}`)));
  }

  close(): Promise<void> {
    this.#closed ??= Promise.all([this.fleet?.close(), Promise.all(this.#underWay)]).then(() => this.#pool.end());
    return this.#closed;
  }

  /**
   * Sends the whole transaction at once, so that it takes one round trip and holds no lock while this process thinks.
   * After an error the server takes the COMMIT for a ROLLBACK. Returns the guarded statement that changed no row, if any.
   */
  async #transact(client: PoolClient, statements: Statement[]): Promise<Statement | undefined> {
    const queries = statements.map(({ sql, params, guard }) =>
      this.#prepare(guard ? `WITH changed AS (${sql} RETURNING 1) SELECT 1 / COUNT(*) FROM changed` : sql, params),
    );
    client.connection.stream.cork();
    const sent = [{ text: "BEGIN" }, ...queries, { text: "COMMIT" }].map((query) => client.query(query));
    client.connection.stream.uncork();
    for (const [index, result] of (await Promise.allSettled(sent)).entries()) {
      if (result.status === "fulfilled") continue;
      if (result.reason.code === DIVISION_BY_ZERO) return statements[index - 1];
      if (result.reason.code === DEADLOCK) return this.#transact(client, statements);
      throw result.reason;
    }
    return undefined;
  }

  #connected<T>(work: (client: PoolClient) => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new StorageError("the database is closed"));
    const result = this.#pool
      .connect()
      .then(async (client) => {
        const value = await work(client).catch((error) => {
          client.release(true);
          throw error;
        });
        client.release();
        return value;
      })
      .catch((cause) => {
        const trouble = troubleOf(cause);
        // One outage fails in several ways, and is told of once.
        this.trouble ??= trouble;
        throw new StorageError(trouble ?? describe(cause), { cause });
      });
    const over: Promise<unknown> = result.catch(() => {}).then(() => this.#underWay.delete(over));
    this.#underWay.add(over);
    return result;
  }

  #prepare(sql: string, params: SqlValue[]): QueryConfig {
    let query = this.#prepared.get(sql);
    if (!query) {
      let count = 0;
      query = { name: `s${this.#prepared.size}`, text: sql.replaceAll("?", () => `$${++count}`) };
      this.#prepared.set(sql, query);
    }
    return { ...query, values: params.map(acceptable) };
  }
}
