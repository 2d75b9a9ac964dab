import { hrefOf } from "../ui/address.js";

export interface Route {
  /** Absent: the list of runs, or with `run` that run. */
  view?: "stalled" | "start" | "agents";
  workflow?: string;
  status?: string;
  cursor?: string;
  run?: string;
  /** Absent: the steps. */
  tab?: "versions" | "checkpoints" | "audit";
  step?: string;
  version?: string;
  agent?: string;
}

export const href: (route: Route) => string = hrefOf;

export interface Place {
  route: Route;
  go(route: Route): void;
}
