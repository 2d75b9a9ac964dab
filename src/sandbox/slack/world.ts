import type { Clock } from "../../runtime/clock.js";
import type { Delivery } from "./delivery.js";
import type { Files } from "./files.js";
import type { History } from "./history.js";
import type { Manifest } from "./manifest.js";
import type { Tickets } from "./tickets.js";
import type { Message } from "./types.js";
import type { Views } from "./views.js";
import type { Workspace } from "./workspace.js";

/** What a `response_url` answers: a command, or a click on `source`. */
export interface Occasion {
  user: string;
  channel: string;
  source?: Message;
}

/** The state that the Web API and the people share. */
export interface World {
  manifest: Manifest;
  readonly origin: string;
  readonly clock: Clock;
  readonly workspace: Workspace;
  readonly history: History;
  readonly files: Files;
  readonly views: Views;
  readonly delivery: Delivery;
  /** Each stands for the user who may be shown a modal. */
  readonly triggers: Tickets<string>;
  readonly responseUrls: Tickets<Occasion>;
  readonly socketUrls: Tickets<null>;
}
