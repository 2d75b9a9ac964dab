import type { RequestHead } from "../../review/request.js";
import { voteOf } from "../../review/seats.js";
import { involvementOf, type Role } from "../../store/involvement.js";
import { findRequest } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import { findRun, type Run } from "../../store/runs.js";
import type { Core } from "../core.js";
import { actorFor } from "../reviews/people.js";

export interface Item {
  run: Run;
  request?: RequestHead;
}

/** What concerns one person. Each list has one entry more than was asked for if there are more. */
export type Overview = Record<Role, Item[]>;

/** Candidates that turn out not to wait for this person, such as those they have approved, may outnumber the rest. */
const CANDIDATES = 100;

/** `keys` are all that the person may be awaited as: themselves, their groups and channels, and whomever they stand in for. */
export async function overviewFor(core: Core, person: string, keys: string[], limit: number): Promise<Overview> {
  const { db, clock } = core;
  const load = async ({ runId, ordinal }: { runId: string; ordinal: number }): Promise<Item[]> => {
    const run = await findRun(db, runId);
    return run ? [{ run, request: ordinal > 0 ? await findRequest(runStore(db, runId), ordinal) : undefined }] : [];
  };
  const recent = async (role: Role): Promise<Item[]> => {
    const rows = await involvementOf(db, person, role, 3 * limit);
    const newest = rows.filter((row, index) => rows.findIndex(({ runId }) => runId === row.runId) === index);
    return (await Promise.all(newest.slice(0, limit + 1).map(load))).flat();
  };

  const rows = (await Promise.all(keys.map((who) => involvementOf(db, who, "awaited", CANDIDATES, person)))).flat();
  const awaited: Item[] = [];
  for (const row of new Map(
    rows.sort((a, b) => a.at - b.at).map((each) => [`${each.runId}.${each.ordinal}`, each]),
  ).values()) {
    if (awaited.length > limit) break;
    const [{ run, request } = {}] = await load(row);
    if (!run || !request) continue;
    const mine = request.askOf
      ? request.askOf === person
      : "seat" in voteOf(request, run, await actorFor(core, request, person), clock.now());
    if (mine) awaited.push({ run, request });
  }
  return { awaited, started: await recent("started"), decided: await recent("decided") };
}
