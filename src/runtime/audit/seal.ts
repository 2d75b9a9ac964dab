import { z } from "zod";
import { type Facts, type Head, WORKSPACE } from "../../store/audit.js";
import type { Database } from "../../store/database.js";
import { markSealed, type SealedHead, unsealedHeads, workspaceHead } from "../../store/seals.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Clock } from "../clock.js";
import { auditWorkspace } from "./workspace.js";

export const SEALED = "runs.sealed";
const HEADS_PER_SEAL = 100;

const Heads = z.array(z.tuple([z.string(), z.int(), z.int(), z.string()]));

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
    await auditWorkspace(db, clock.now(), { kind: SEALED, facts }, heads.flatMap(markSealed));
    after = last.run;
  }
  const { seq, hash } = await workspaceHead(db);
  return seq === 0 ? undefined : `${seq}:${hash}`;
}

/** The heads that a seal's facts hold, or nothing if they are not a seal's. */
export function sealedHeads(facts: Facts): SealedHead[] | undefined {
  return Heads.safeParse(facts.heads).data?.map(([run, seq, at, hash]) => ({ run, seq, at, hash }));
}

/** The entry that a token stands for. Slack's backticks may have been copied with it. */
export function readSeal(token: string): Head {
  const [, seq, hash] = /^[\s`]*([1-9]\d{0,14}):([\da-f]{64})[\s`.]*$/.exec(token.toLowerCase()) ?? [];
  if (hash) return { run: WORKSPACE, seq: Number(seq), hash };
  const message = `"${token}" is not a seal. A seal is a number, a colon and 64 hexadecimal digits.`;
  throw new CountersignError("bad-seal", message);
}
