import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: "boolean" },
    sides: { type: "string" },
    profile: { type: "boolean" },
    scale: { type: "string" },
  },
});

/** For trying the benchmark out: one short round on small inputs. */
export const QUICK = values.quick ?? false;
export const CHOSEN_SIDES = values.sides?.split(",");
/** One round, in which each wide case leaves a CPU profile in the current folder. */
export const PROFILE = values.profile ?? false;
/** Multiplies the sizes of the wide cases. */
export const SCALE = Number(values.scale ?? 1);
if (!Number.isInteger(SCALE) || SCALE < 1) throw new Error("--scale takes a whole number, from 1.");

/** What follows "wide" names its cases. */
const casesFrom = positionals.indexOf("wide") + 1 || positionals.length;
export const CHOSEN_PARTS = positionals.slice(0, casesFrom);
export const CHOSEN_CASES = positionals.slice(casesFrom);
