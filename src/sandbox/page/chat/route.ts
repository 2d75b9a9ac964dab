import { useEffect, useState } from "preact/hooks";

/** Kept in the address, so a reload stays put and each tab can be a different person. */
export interface Route {
  user?: string;
  place?: string;
  thread?: string;
}

export function queryOf(fields: object): string {
  return String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined)));
}

export function hrefOf(route: Route): string {
  return `#${queryOf(route)}`;
}

/** Where one of the stand-in's permalinks leads. Its port is ignored, as that changes with every start. */
export function routeOfPermalink({ hostname, pathname, searchParams }: URL): Route | undefined {
  const [, place, seconds, micros] = /^\/archives\/(\w+)\/p(\d+)(\d{6})$/.exec(pathname) ?? [];
  if (hostname !== "127.0.0.1" || !place) return undefined;
  return { place, thread: searchParams.get("thread_ts") ?? `${seconds}.${micros}` };
}

export function useRoute(): [Route, (route: Route) => void] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  function go(route: Route): void {
    location.hash = hrefOf(route);
    // Not left to `hashchange`, which comes later: the next keystroke must already be the new person's.
    setHash(location.hash);
  }

  const { user, place, thread } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  return [{ user, place, thread }, go];
}
