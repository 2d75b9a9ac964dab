import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Deed, Screen } from "../../protocol.js";
import type { Route } from "./route.js";

export interface Session {
  screen: Screen;
  go(route: Route): void;
  /** Acts as the current person and shows any problem. Resolves with whether it went well. */
  act(deed: Deed, file?: File): Promise<boolean>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("useSession needs a SessionContext above it.");
  return session;
}
