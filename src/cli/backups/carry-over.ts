import { revokeToken } from "../../http/tokens.js";
import { forgetRuns } from "../../runtime/audit/index.js";
import type { Core } from "../../runtime/core.js";
import { settleHold } from "../../runtime/hold.js";
import { listEffects } from "../../store/effects.js";
import { isForgotten } from "../../store/erasure.js";
import { findRun, hasEnded } from "../../store/runs.js";
import type { Since } from "../../store/sqlite/replaced.js";
import { listTokens } from "../../store/tokens.js";

/** Makes use of what the replaced database knows and the backup does not. Returns what there is to say about it. */
export async function carryOver(core: Core, { runs, revoked }: Since, by: string): Promise<string[]> {
  const { db, ledger } = core;
  const tokens = (await listTokens(db)).map(({ name }) => name).filter((name) => revoked.includes(name));
  for (const name of tokens) await revokeToken(core, name, by);

  const [lost, forgotten, toForget]: [string[], string[], string[]] = [[], [], []];
  for (const later of runs) {
    const run = await findRun(db, later.id);
    if (!run) lost.push(`${later.id} (${later.status})`);
    else if (isForgotten(later) && !isForgotten(run)) (hasEnded(run.status) ? forgotten : toForget).push(run.id);
    if (!run?.stall?.hold) continue;
    const wentOn = later.step !== run.step || later.effects > (await listEffects(db, run.id)).length;
    if (!wentOn && !hasEnded(later.status)) continue;
    const sign = `In the database that was replaced it went on, and is ${later.status}.`;
    await ledger.change(run.id, (change) => settleHold(change, [sign]));
  }
  if (forgotten.length > 0) await forgetRuns(core, forgotten, by);

  const lists = {
    "Tokens revoked again": tokens,
    "Runs forgotten again": forgotten,
    "Runs that had been forgotten, and are back. Cancel them and forget them again": toForget,
    "Runs that the backup never knew. Check what they paid or published": lost,
  };
  return Object.entries(lists).flatMap(([what, items]) => (items.length > 0 ? `${what}: ${items.join(", ")}` : []));
}
