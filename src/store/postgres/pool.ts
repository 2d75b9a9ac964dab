import { Pool, type PoolConfig, type QueryConfig, TypeOverrides, types } from "pg";

const CONNECT_WITHIN = 10_000;
/** Past this, the server is taken to be out of reach. */
const ANSWER_WITHIN = 60_000;
/** A replica that freezes in the middle of a transaction must not keep its locks. */
const LONGEST_PAUSE_IN_TRANSACTION = "3s";

/** Times and counts are all far below 2^53. */
const numeric = new TypeOverrides();
numeric.setTypeParser(types.builtins.INT8, Number);

/** `settings` is SQL that each new connection runs first. */
export function openPool(url: string, settings: string, config: PoolConfig): Pool {
  const pool = new Pool({
    connectionString: url,
    fallback_application_name: "countersign",
    connectionTimeoutMillis: CONNECT_WITHIN,
    query_timeout: ANSWER_WITHIN,
    keepAlive: true,
    // A connection that only listens would otherwise miss for two hours that the server is gone.
    keepAliveInitialDelayMillis: CONNECT_WITHIN,
    onConnect: (client) =>
      client.query(`SET idle_in_transaction_session_timeout = '${LONGEST_PAUSE_IN_TRANSACTION}'; ${settings}`),
    ...config,
  });
  // A broken connection is dropped from the pool, and whoever was using it gets the error from their query.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** For work whose time grows with the database, and of which a long silence says nothing. */
export function patiently(text: string): QueryConfig & { query_timeout: number } {
  return { text, query_timeout: 24 * 60 * ANSWER_WITHIN };
}

export const SCHEMA = "countersign";

/** For Countersign's own tables. Commits are synced even on a server that is set not to. */
export function openStorePool(url: string, max: number): Pool {
  const synced =
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
  // Plans are kept, and one made while a table was small would go on reading all of it during a burst.
  const byIndex = "SET enable_seqscan = off; SET jit = off";
  return openPool(url, `SET search_path = ${SCHEMA}; ${byIndex}; ${synced}`, { max, types: numeric, pipeline: true });
}
