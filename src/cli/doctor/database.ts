import { listStalled } from "../../runtime/reports/stalled.js";
import type { Database } from "../../store/database.js";
import { isPostgres, openDatabase } from "../../store/open.js";
import { CountersignError } from "../../workflow/errors.js";
import { databasePath, locate } from "../environment.js";
import type { Shell } from "../shell.js";
import { type Examination, fault } from "./examination.js";
import { examineSqlite } from "./sqlite.js";

const MOST_COUNTED = 100;

export async function examineDatabase(exam: Examination, { cwd, env }: Shell): Promise<void> {
  const location = locate(cwd, databasePath(env));
  const db = await (isPostgres(location) ? examinePostgres : examineSqlite)(exam, location);
  if (!db) return;
  await exam.check("runs", () => checkRuns(db));
  await db.close();
}

async function examinePostgres(exam: Examination, url: string): Promise<Database | undefined> {
  let db: Database | undefined;
  await exam.check("database", async () => {
    try {
      db = await openDatabase(url, "visitor");
      return "PostgreSQL answers, and has the current format.";
    } catch (error) {
      const startMends = error instanceof CountersignError && ["no-database", "database-too-old"].includes(error.code);
      if (startMends) return "PostgreSQL answers. The next start will set its tables up.";
      throw error;
    }
  });
  return db;
}

/** Faults only: a review that people are slow to answer says nothing about the installation. */
async function checkRuns(db: Database): Promise<string> {
  const stalled = await listStalled(db, 0, { limit: MOST_COUNTED });
  if (stalled.length === 0) return "None is stalled by a fault.";
  const count = stalled.length === MOST_COUNTED ? `${MOST_COUNTED} or more` : stalled.length;
  const causes = [...new Set(stalled.map(({ cause }) => cause))].join(", ");
  return fault(`${count} stalled (${causes}). "countersign runs list --stalled" says what mends each.`);
}
