import type { Engine } from "../runtime/engine.js";
import type { SlackApi } from "./api.js";
import type { Command } from "./commands.js";
import type { SlackFiles } from "./files.js";
import type { Poster } from "./out/poster.js";
import type { Identity, People } from "./people.js";
import type { SlackSettings } from "./settings.js";

/** What the Slack app's parts share. */
export interface Desk {
  engine: Engine;
  api: SlackApi;
  files: SlackFiles;
  poster: Poster;
  people: People;
  bot: Identity;
  settings: SlackSettings;
  commands: readonly Command[];
  /** Aborts when the app begins to stop. */
  closing: AbortSignal;
  /** A line for every card, such as the sandbox's word that its model is not AI. */
  label?: string;
}
