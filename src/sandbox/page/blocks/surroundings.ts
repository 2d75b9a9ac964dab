import { createContext } from "preact";

/** What Block Kit needs to know about the page that shows it. */
export interface Surroundings {
  /** By id: users, groups and the channels that the reader may know of. */
  names: Record<string, string>;
  reader?: string;
  /** The address within the page for a link that leads to one of its own messages. */
  localHref?(url: URL): string | undefined;
}

export const SurroundingsContext = createContext<Surroundings>({ names: {} });
