import { useEffect, useState } from "preact/hooks";
import { queryOf } from "../../../ui/address.js";
import type { Action, Screen, Verdict } from "../../protocol.js";
import type { Route } from "./route.js";

const RECONNECT_MS = 1000;

interface Live {
  /** The last screen received, and the route that it answered. */
  latest?: { screen: Screen; route: Route };
  offline: boolean;
}

export function useScreen(route: Route, limit: number): Live {
  const [live, setLive] = useState<Live>({ offline: false });
  const [attempt, setAttempt] = useState(0);
  const query = queryOf({ ...route, limit });

  useEffect(() => {
    let timer: number | undefined;
    const source = new EventSource(`sandbox/screen?${query}`);
    source.onmessage = ({ data }) => setLive({ latest: { screen: JSON.parse(data), route }, offline: false });
    // EventSource would retry by itself, but gives up for good if a server that is starting answers with an error.
    source.onerror = () => {
      source.close();
      setLive((before) => ({ ...before, offline: true }));
      timer = setTimeout(() => setAttempt(attempt + 1), RECONNECT_MS);
    };
    return () => {
      source.close();
      clearTimeout(timer);
    };
  }, [query, attempt]);

  return live;
}

export async function sendAction({ user, deed }: Action, file?: File): Promise<Verdict> {
  const [url, type, body] =
    deed.type === "share"
      ? [`sandbox/files?${new URLSearchParams({ user, ...deed })}`, "application/octet-stream", file]
      : ["sandbox/actions", "application/json", JSON.stringify({ user, deed })];
  try {
    const response = await fetch(url, { method: "POST", headers: { "content-type": type }, body });
    return await response.json();
  } catch {
    return { problem: "The sandbox did not answer. Is it still running?" };
  }
}
