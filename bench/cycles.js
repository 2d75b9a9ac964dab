import assert from "node:assert/strict";
import { startPostgres } from "../scripts/postgres.js";
import { withPostgres, withSqlite } from "./databases.js";
import { interleaved, report } from "./measure.js";
import { CHOSEN_SIDES, QUICK } from "./options.js";
import { isPeer, SIDES, withSide } from "./sides/index.js";
import { atLeast, atMost } from "./targets.js";

const SECONDS = QUICK ? 0.3 : 2;
/** V8 is still compiling for the first few thousand cycles. */
const WARM_UP_SECONDS = QUICK ? 0.3 : 6;

function timed(name, database, size) {
  return withSide(name, database, async (ask) => {
    const empty = await size();
    const warmUp = await ask("cycles", WARM_UP_SECONDS, 8);
    const alone = await ask("cycles", SECONDS, 1);
    const together = await ask("cycles", SECONDS, 64);
    const KB = ((await size()) - empty) / 1024 / (warmUp.count + alone.count + together.count);
    assert.ok(KB > 1, "The drafts are not in the database that it was given.");
    return {
      "1 at a time": alone.rate,
      "64 at a time": together.rate,
      "CPU ms at 1": alone.cpuMs,
      "CPU ms at 64": together.cpuMs,
      KB,
    };
  });
}

export async function cycles() {
  const names = CHOSEN_SIDES ?? Object.keys(SIDES);
  let postgres;
  async function round(name) {
    const work = (database, size) => timed(name, database, size);
    try {
      if (!SIDES[name].onPostgres) return await withSqlite(work);
      postgres ??= await startPostgres();
      return await withPostgres(postgres, work);
    } catch (error) {
      // The other sides are still worth their figures.
      console.error(`${SIDES[name].title} failed: ${error.message}`);
      process.exitCode = 1;
      return {};
    }
  }
  const sides = await interleaved(Object.fromEntries(names.map((name) => [name, () => round(name)])));
  await postgres?.remove();
  report(
    "Review cycles a second through the library, and what one costs (CPU time leaves out PostgreSQL's server)",
    Object.fromEntries(names.map((name) => [SIDES[name].title, sides[name]])),
  );

  const peers = Object.keys(SIDES).filter(isPeer);
  const against = (others, figure) =>
    sides.countersign?.[figure] / Math.max(...others.map((name) => sides[name]?.[figure]));
  return [
    atLeast("Cycles, 1 at a time, against the fastest peer", 3, "×", against(peers, "1 at a time")),
    atLeast("Cycles, 1 at a time, against the floor", 0.6, "×", against(["floor"], "1 at a time")),
    atLeast("Cycles, 64 at a time, against the fastest peer", 15, "×", against(peers, "64 at a time")),
    atLeast("Cycles, 64 at a time, against the floor", 0.45, "×", against(["floor"], "64 at a time")),
    atMost("Stored for a finished cycle", 12, " KB", sides.countersign?.KB),
  ];
}
