import type { Database } from "../../store/database.js";
import { markSealed, unsealedHeads, workspaceHead } from "../../store/seals.js";
import type { Clock } from "../clock.js";
import { auditWorkspace } from "./workspace.js";

export const SEALED = "runs.sealed";
const HEADS_PER_SEAL = 100;

/**
 * Copies the heads of the runs that changed since the last seal into the workspace chain. Returns that chain's head
 * as `SEQ:HASH`, which vouches for everything recorded so far, or nothing while the record is empty.
 */
export async function sealRuns(db: Database, clock: Clock): Promise<string | undefined> {
  for (let after = ""; ; ) {
    const heads = await unsealedHeads(db, after, HEADS_PER_SEAL);
    const last = heads.at(-1);
    if (!last) break;
    const facts = { heads: heads.map(({ run, seq, at, hash }) => [run, seq, at, hash]) };
    await auditWorkspace(db, clock.now(), { kind: SEALED, facts }, heads.map(markSealed));
    after = last.run;
  }
  const { seq, hash } = await workspaceHead(db);
  return seq === 0 ? undefined : `${seq}:${hash}`;
}
