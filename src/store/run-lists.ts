import { setImmediate as nextTurn } from "node:timers/promises";
import { PROGRAM_PREFIX } from "../review/programs.js";
import type { Database, SqlValue } from "./database.js";
import { type Run, type RunStatus, selectRuns } from "./runs.js";

/** The condition of the indexes that hold only programs' runs. A query has to repeat it to use them. */
export const BY_A_PROGRAM = `requester LIKE '${PROGRAM_PREFIX}%'`;

/** How many rows a search without an index goes through before others have a turn. */
export const ROWS_PER_TURN = 5000;

type Place = Pick<Run, "id" | "since">;

export interface RunFilter {
  /** Only the runs of this requester, which is a program. */
  program?: string;
  workflow?: string;
  /** Only the runs that are shown in a channel. */
  shown?: boolean;
  status?: RunStatus;
  /** Goes on after this run of an earlier page. */
  after?: Place;
  newestFirst?: boolean;
  limit: number;
}

/** With a status, in the order in which runs reached it; otherwise in the order in which they started. */
export async function listRuns(db: Database, filter: RunFilter): Promise<Run[]> {
  const { workflow, shown, limit } = filter;
  if (!workflow && !shown) return selectRuns(db, ...clausesFor(filter));
  // These have no index: every run would pay for one, and few lists would gain. So they are searched in stretches.
  const found: Run[] = [];
  for (let { after } = filter; ; await nextTurn()) {
    const [clauses, params] = clausesFor({ ...filter, workflow: undefined, shown: false, after, limit: 1 });
    const [last] = await db.query<Place>(`SELECT id, since FROM runs ${clauses} OFFSET ${ROWS_PER_TURN - 1}`, params);
    found.push(...(await selectRuns(db, ...clausesFor({ ...filter, after, limit: limit - found.length }, last))));
    if (!last || found.length === limit) return found;
    after = last;
  }
}

function clausesFor(filter: RunFilter, last?: Place): [string, SqlValue[]] {
  const { program, workflow, shown, status, after, newestFirst, limit } = filter;
  const [direction, beyond, upTo] = newestFirst ? ["DESC", "<", ">="] : ["ASC", ">", "<="];
  const conditions: [string, ...SqlValue[]][] = [["TRUE"]];
  const bound = (sign: string, { since, id }: Place): number =>
    conditions.push(status ? [`(since, id) ${sign} (?, ?)`, since, id] : [`id ${sign} ?`, id]);
  if (program) conditions.push([`requester = ? AND ${BY_A_PROGRAM}`, program]);
  if (status) conditions.push(["status = ?", status]);
  if (workflow) conditions.push(["workflow = ?", workflow]);
  if (shown) conditions.push(["origin IS NOT NULL"]);
  if (after) bound(beyond, after);
  if (last) bound(upTo, last);
  const where = conditions.map(([sql]) => sql).join(" AND ");
  const order = `${status ? `since ${direction}, ` : ""}id ${direction}`;
  return [`WHERE ${where} ORDER BY ${order} LIMIT ?`, [...conditions.flatMap(([, ...params]) => params), limit]];
}

/** Every run with a status, a page at a time. */
export async function* eachRun(db: Database, filter: Omit<RunFilter, "limit" | "after">): AsyncGenerator<Run> {
  let after: Run | undefined;
  do {
    const page = await listRuns(db, { ...filter, after, limit: 200 });
    yield* page;
    after = page.at(-1);
  } while (after);
}
