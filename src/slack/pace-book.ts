import pLimit, { type LimitFunction } from "p-limit";
import type { Database } from "../store/database.js";
import { updateRecord } from "../store/records.js";
import { freshPace, type PaceState } from "./pace.js";

/** No workflow's collection can have this name. */
const COLLECTION = "(paces)";

/** Lets `use` read and change one pace with nobody in between. It may be called more than once. */
export type PaceBook = <T>(key: string, use: (state: PaceState) => T) => T | Promise<T>;

export function pacesInMemory(): PaceBook {
  const states = new Map<string, PaceState>();
  return (key, use) => {
    const state = states.get(key) ?? freshPace();
    states.set(key, state);
    return use(state);
  };
}

/** Slack's limits are per app, so replicas keep one book between them. */
export function pacesIn(db: Database): PaceBook {
  // One caller a key from each replica, or they would keep overtaking each other.
  const turns = new Map<string, LimitFunction>();
  return <T>(key: string, use: (state: PaceState) => T): Promise<T> => {
    const turn = turns.get(key) ?? pLimit(1);
    turns.set(key, turn);
    return turn(async () => {
      let result: T | undefined;
      await updateRecord(db, COLLECTION, key, (stored) => {
        const state: PaceState = stored ? JSON.parse(stored) : freshPace();
        result = use(state);
        return JSON.stringify(state);
      });
      return result as T;
    });
  };
}
