import type { Database } from "../store/database.js";
import type { Graph } from "../workflow/graph.js";
import type { Clock } from "./clock.js";
import type { Effects } from "./effects.js";
import type { Events } from "./events.js";
import type { Ledger } from "./ledger.js";
import type { DailyBudget } from "./limits/daily-budget.js";
import type { ModelQueue } from "./limits/model-queue.js";
import type { Logger, RuntimeOptions } from "./options.js";
import type { Mailbox } from "./work/mailbox.js";
import type { Replicas } from "./work/replicas.js";

/** What the runtime's parts share. */
export interface Core {
  db: Database;
  ledger: Ledger;
  effects: Effects;
  events: Events;
  replicas: Replicas;
  outbox: Mailbox;
  models: ModelQueue;
  budget: DailyBudget;
  graphs: ReadonlyMap<string, Graph>;
  clock: Clock;
  log: Logger;
  options: Omit<RuntimeOptions, "database" | "workflows" | "clock" | "log">;
}
