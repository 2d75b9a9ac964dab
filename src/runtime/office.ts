import { isDeepStrictEqual } from "node:util";
import type { Database } from "../store/database.js";
import { eachRecord, readRecord, updateRecord, writeRecord } from "../store/records.js";
import { findRun, hasEnded } from "../store/runs.js";
import { CountersignError } from "../workflow/errors.js";
import { storable } from "../workflow/json.js";
import { type Office, ownSettings } from "../workflow/office.js";
import type { Collection, Records } from "../workflow/records.js";
import { describeIssues } from "../workflow/values.js";
import type { Core } from "./core.js";

/** PostgreSQL can index no key much longer, and store none with a NUL. */
const LONGEST_KEY_BYTES = 2000;

/** A step is given its own `db`, behind its run's fence. */
export function officeFor(core: Core, workflow: string, db = core.db): Office {
  const { clock, options } = core;
  return {
    rehearsal: options.rehearsal ?? false,
    now: () => new Date(clock.now()),
    records: (collection) => openRecords(db, collection),
    settings: (schema) => ownSettings(schema, options.settings?.[workflow]),
    async isOpen(runId) {
      const run = await findRun(db, runId);
      return run !== undefined && !hasEnded(run.status);
    },
  };
}

function openRecords<T>(db: Database, { name, schema }: Collection<T>): Records<T> {
  const checked = (key: string, value: unknown): T => {
    const { data, error } = schema.safeParse(value);
    if (error)
      throw new CountersignError(
        "bad-record",
        `The record "${key}" of ${name} does not fit its schema: ${describeIssues(error)}`,
      );
    return data;
  };
  const decode = (key: string, text: string | undefined): T | undefined =>
    text === undefined ? undefined : checked(key, JSON.parse(text));
  const encode = (key: string, value: T | undefined): string | undefined => {
    if (value === undefined) return undefined;
    if (Buffer.byteLength(key) > LONGEST_KEY_BYTES || key.includes("\0")) {
      const message = `A key in ${name} can have at most ${LONGEST_KEY_BYTES} bytes, and no NUL character.`;
      throw new CountersignError("bad-record", message);
    }
    const record = checked(key, value);
    const text = JSON.stringify(storable(record, `The record "${key}"`));
    if (isDeepStrictEqual(record, value) || text === JSON.stringify(decode(key, text))) return text;
    const message = `The schema of ${name} would change the record "${key}" each time it is read. Transform it before you write it.`;
    throw new CountersignError("bad-record", message);
  };

  return {
    get: async (key) => decode(key, await readRecord(db, name, key)),
    setMany: async (entries) =>
      db.commit(Array.from(entries, ([key, value]) => writeRecord(name, key, encode(key, value)))),
    async update(key, change) {
      let next: ReturnType<typeof change> | undefined;
      await updateRecord(db, name, key, (before) => {
        next = change(decode(key, before));
        return encode(key, next);
      });
      return next as ReturnType<typeof change>;
    },
    async *list(prefix = "") {
      for await (const { key, value } of eachRecord(db, name, prefix)) yield [key, checked(key, JSON.parse(value))];
    },
  };
}
