import { WORKSPACE } from "./audit.js";
import { BY_A_PROGRAM } from "./run-lists.js";

export interface Dialect {
  /** Ends a table that is best kept in the order of its key. Its rows must be small: one above 490 bytes takes a page more. */
  clustered: string;
  /** A trigger that runs a statement, which can refer to `NEW`, for each row added to a table. */
  afterInsert(table: string, statement: string): string;
}

/** Migration N is entry N - 1. The columns, keys and indexes of a released entry never change. */
export const migrations: readonly ((dialect: Dialect) => string)[] = [
  ({ clustered, afterInsert }) => `
    CREATE TABLE runs (
      id TEXT PRIMARY KEY,
      workflow TEXT NOT NULL,
      requester TEXT NOT NULL,
      origin TEXT,
      parent TEXT,
      trace TEXT,
      created_at BIGINT NOT NULL,
      version INTEGER NOT NULL,
      title TEXT NOT NULL,
      status TEXT NOT NULL,
      since BIGINT NOT NULL,
      stall TEXT,
      activity TEXT,
      wake_at BIGINT,
      step INTEGER NOT NULL,
      request_count INTEGER NOT NULL,
      usage TEXT,
      audit_count INTEGER NOT NULL,
      audit_head TEXT NOT NULL
    );
    CREATE INDEX runs_by_status ON runs (status, since, id);
    CREATE INDEX runs_by_program ON runs (requester, id) WHERE ${BY_A_PROGRAM};
    CREATE INDEX runs_by_program_status ON runs (requester, status, since, id) WHERE ${BY_A_PROGRAM};
    CREATE INDEX runs_to_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;

    CREATE TABLE checkpoints (
      run_id TEXT NOT NULL,
      step INTEGER NOT NULL,
      at BIGINT NOT NULL,
      data TEXT NOT NULL,
      checksum TEXT NOT NULL,
      history TEXT,
      PRIMARY KEY (run_id, step)
    );

    CREATE TABLE parts (
      run_id TEXT NOT NULL,
      digest TEXT NOT NULL,
      text TEXT NOT NULL,
      PRIMARY KEY (run_id, digest)
    );

    CREATE TABLE notes (
      run_id TEXT NOT NULL,
      task TEXT NOT NULL,
      name TEXT NOT NULL,
      value TEXT NOT NULL,
      PRIMARY KEY (run_id, task, name)
    ) ${clustered};

    CREATE TABLE requests (
      run_id TEXT NOT NULL,
      ordinal INTEGER NOT NULL,
      card INTEGER NOT NULL,
      version INTEGER NOT NULL,
      task TEXT NOT NULL,
      name TEXT NOT NULL,
      series TEXT NOT NULL,
      step INTEGER NOT NULL,
      opened_at BIGINT NOT NULL,
      digest TEXT NOT NULL,
      content TEXT NOT NULL,
      status TEXT NOT NULL,
      progress TEXT NOT NULL,
      due_at BIGINT,
      PRIMARY KEY (run_id, ordinal)
    );
    CREATE INDEX requests_due ON requests (due_at) WHERE due_at IS NOT NULL;

    CREATE TABLE involvement (
      run_id TEXT NOT NULL,
      ordinal INTEGER NOT NULL,
      role TEXT NOT NULL,
      who TEXT NOT NULL,
      requester TEXT NOT NULL,
      at BIGINT NOT NULL,
      PRIMARY KEY (run_id, ordinal, role, who)
    ) ${clustered};
    CREATE INDEX involvement_by_person ON involvement (who, role, at, requester);

    CREATE TABLE stand_ins (
      principal TEXT PRIMARY KEY,
      stand_in TEXT NOT NULL,
      ends_at BIGINT NOT NULL
    ) ${clustered};
    CREATE INDEX stand_ins_by_person ON stand_ins (stand_in);

    CREATE TABLE records (
      collection TEXT NOT NULL,
      key TEXT NOT NULL,
      value TEXT NOT NULL,
      PRIMARY KEY (collection, key)
    ) ${clustered};

    CREATE TABLE tokens (
      name TEXT PRIMARY KEY,
      hash TEXT NOT NULL UNIQUE,
      scopes TEXT NOT NULL,
      created_at BIGINT NOT NULL
    ) ${clustered};

    CREATE TABLE idempotency_keys (
      key TEXT PRIMARY KEY,
      fingerprint TEXT NOT NULL,
      run_id TEXT NOT NULL
    ) ${clustered};
    CREATE INDEX idempotency_keys_by_run ON idempotency_keys (run_id);

    CREATE TABLE marks (
      name TEXT PRIMARY KEY,
      at BIGINT NOT NULL
    ) ${clustered};

    CREATE TABLE effects (
      run_id TEXT NOT NULL,
      path TEXT NOT NULL,
      issue INTEGER NOT NULL,
      status TEXT NOT NULL,
      result TEXT,
      PRIMARY KEY (run_id, path)
    ) ${clustered};

    CREATE TABLE audit (
      run_id TEXT NOT NULL,
      seq INTEGER NOT NULL,
      at BIGINT NOT NULL,
      kind TEXT NOT NULL,
      actor TEXT,
      facts TEXT NOT NULL,
      content TEXT,
      hash TEXT NOT NULL,
      PRIMARY KEY (run_id, seq)
    );

    CREATE TABLE unsealed (run_id TEXT PRIMARY KEY) ${clustered};
    ${afterInsert("audit", `INSERT INTO unsealed SELECT NEW.run_id WHERE NEW.run_id <> '${WORKSPACE}' ON CONFLICT DO NOTHING`)}

    ${mailbox("inbox")}
    ${mailbox("outbox")}

    CREATE TABLE posts (
      run_id TEXT NOT NULL,
      name TEXT NOT NULL,
      channel TEXT NOT NULL,
      thread TEXT,
      tried_at BIGINT NOT NULL,
      ts TEXT,
      digest TEXT NOT NULL,
      begins INTEGER,
      PRIMARY KEY (run_id, name)
    ) ${clustered};
    CREATE INDEX posts_by_message ON posts (channel, ts);
  `,
  ({ clustered }) => `
    CREATE TABLE token_days (day INTEGER PRIMARY KEY, tokens BIGINT NOT NULL) ${clustered};

    ALTER TABLE runs ADD COLUMN fence INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE editions (digest TEXT PRIMARY KEY, number INTEGER NOT NULL UNIQUE) ${clustered};
  `,
];

function mailbox(table: string): string {
  return `
    CREATE TABLE ${table} (
      id TEXT PRIMARY KEY,
      lane TEXT NOT NULL,
      position BIGINT NOT NULL,
      run_id TEXT,
      payload TEXT,
      generation INTEGER NOT NULL,
      since BIGINT NOT NULL,
      due_at BIGINT NOT NULL,
      failures INTEGER NOT NULL,
      fault TEXT,
      fault_since BIGINT
    );
    CREATE INDEX ${table}_by_lane ON ${table} (lane, position) WHERE payload IS NOT NULL;
    CREATE INDEX ${table}_due ON ${table} (due_at) WHERE payload IS NOT NULL;
    CREATE INDEX ${table}_faults ON ${table} (fault_since) WHERE fault IS NOT NULL;`;
}
