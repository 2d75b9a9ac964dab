import { inTempDir } from "../measure.js";
import { file, startNode } from "../node.js";

export const SIDES = {
  countersign: { title: "Countersign", module: "./countersign.js" },
  floor: { title: "SQLite floor", module: "./floor.js" },
  langgraph: { title: 'LangGraph, "exit"', module: "../peers/langgraph.js", options: { durability: "exit" } },
  "langgraph-sync": { title: 'LangGraph, "sync"', module: "../peers/langgraph.js", options: { durability: "sync" } },
  mastra: { title: "Mastra", module: "../peers/mastra.js" },
  dbos: { title: "DBOS on PostgreSQL", module: "../peers/dbos.js", onPostgres: true },
  postgres: { title: "Countersign on PostgreSQL", module: "./countersign.js", onPostgres: true },
};

export const isPeer = (name) => SIDES[name].module.startsWith("../peers/");

/** Gives `work` a way to call the jobs of `process.js`, in a process of the side's own. */
export function withSide(name, database, work, options = SIDES[name].options) {
  return inTempDir(async (cwd) => {
    const side = startNode([file("sides/process.js"), name], { cwd });
    try {
      await side.ask("open", SIDES[name].module, database, options ?? {});
      const result = await work(side.ask);
      await side.ask("close");
      return result;
    } finally {
      await side.stop();
    }
  });
}
