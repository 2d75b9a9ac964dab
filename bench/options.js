import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean" }, sides: { type: "string" } },
});

/** For trying the benchmark out: one short round on small inputs. */
export const QUICK = values.quick ?? false;
export const CHOSEN_SIDES = values.sides?.split(",");
export const CHOSEN_PARTS = positionals;
