import { WORKSPACE } from "../../store/audit.js";
import { describeScope, type Scope } from "./scope.js";

export interface Tally {
  entries: number;
  runs: number;
  /** Runs whose content is erased, each with an entry that says so. */
  forgotten: number;
  /** The entries that the given seal vouches for. Absent if none was given. */
  vouchedFor?: number;
}

/** The first bad entry, or the first that is missing. A fault in an export's own form has only a line. */
export interface Place {
  run?: string;
  seq?: number;
  line?: number;
}

export type Verification = ({ ok: true; scope: Scope } & Tally) | ({ ok: false; problem: string } & Place);

/** Ends a verification. */
export class Breach extends Error {
  override name = "Breach";
  readonly place: Place;

  constructor({ run, seq, line }: Place, problem: string) {
    super(problem);
    this.place = { run, seq, line };
  }
}

export async function unlessBreached(verify: () => Promise<Tally & { scope: Scope }>): Promise<Verification> {
  try {
    return { ok: true, ...(await verify()) };
  } catch (error) {
    if (!(error instanceof Breach)) throw error;
    return { ok: false, ...error.place, problem: error.message };
  }
}

/** The verdict, then what was and was not checked. */
export function describeVerification(result: Verification): string[] {
  if (!result.ok) return [`Not verified: ${describePlace(result)} ${result.problem}.`, "Checking stopped there."];
  const { scope, entries, runs, forgotten, vouchedFor } = result;
  const later = entries - (vouchedFor ?? 0);
  const isPeriod = (scope.from ?? scope.to) !== undefined;
  const rewrite = "could have been rewritten or removed by someone who worked the hashes out again";
  return [
    `Verified: ${count(entries, "entry", "entries")} of ${describeScope(scope)}${scope.run ? "" : ` (${count(runs, "run", "runs")})`}.`,
    "Checked: each entry matches its hash and follows the one before it, and its content matches its digest.",
    vouchedFor !== undefined && `Checked: ${count(vouchedFor, "entry is", "entries are")} as the given seal has them.`,
    vouchedFor === undefined && `Not checked: no posted seal was given, so entries ${rewrite}.`,
    vouchedFor !== undefined &&
      `Not checked: what came after that seal (${count(later, "entry", "entries")} here) ${rewrite}.`,
    isPeriod && "Not checked: runs outside that period, which the export says it leaves out.",
    forgotten > 0 && `Not checked: the erased content of ${count(forgotten, "forgotten run", "forgotten runs")}.`,
  ].filter((line) => line !== false);
}

function describePlace({ run, seq, line }: Place): string {
  if (run === undefined) return line === undefined ? "the export" : `line ${line}`;
  const chain = run === WORKSPACE ? "the workspace chain" : `run ${run}`;
  return `entry ${seq} of ${chain}${line === undefined ? "" : ` (line ${line})`}`;
}

function count(number: number, one: string, many: string): string {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}
