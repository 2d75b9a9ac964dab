import type { StoredRequest } from "../../review/request.js";
import { type AuditEntry, toEntry } from "../../store/audit.js";
import { Damaged, type Database } from "../../store/database.js";
import { findRequest, withContent } from "../../store/requests.js";
import { type RunStore, runStore } from "../../store/run-store.js";
import { findRun, type Run } from "../../store/runs.js";
import { digestOf } from "../../workflow/json.js";
import { UnknownRun } from "../ledger.js";
import { FORGOTTEN } from "./forget.js";
import type { Verification } from "./verification.js";
import { verifyRun } from "./verify.js";

/** What was put before people, if the database still holds just what the chain says it was. */
export type Version = ({ state: "intact" } & Pick<StoredRequest, "subject" | "view">) | { state: "erased" | "altered" };

export interface Evidence {
  run: Run;
  /** Each entry that opened a request comes with its version. */
  entries: (AuditEntry & { version?: Version })[];
  verification: Verification;
}

export async function gatherEvidence(db: Database, id: string, seal?: string): Promise<Evidence> {
  const run = await findRun(db, id);
  if (!run) throw new UnknownRun(id);
  const { rows, verification } = await verifyRun(db, id, seal);
  const store = runStore(db, id);
  const forgotten = rows.some(({ kind }) => kind === FORGOTTEN);
  const entries: Evidence["entries"] = rows.map(toEntry);
  for (const entry of entries) {
    if (entry.kind === "request.opened")
      entry.version = forgotten ? { state: "erased" } : await versionAt(store, entry);
  }
  const altered = entries.find(({ version }) => version?.state === "altered");
  if (!altered || !verification.ok) return { run, entries, verification };
  const problem = "opened a version that is no longer stored as it was shown";
  return { run, entries, verification: { ok: false, run: id, seq: altered.seq, problem } };
}

async function versionAt(store: RunStore, { facts }: AuditEntry): Promise<Version> {
  try {
    const head = await findRequest(store, Number(facts.request));
    if (!head) return { state: "altered" };
    const { subject, view } = await withContent(store, head);
    const matches = digestOf(subject) === facts.digest && digestOf(view) === facts.shown;
    return matches ? { state: "intact", subject, view } : { state: "altered" };
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    return { state: "altered" };
  }
}
