import { useEffect, useState } from "preact/hooks";

export function queryOf(fields: object): string {
  return String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined)));
}

export function hrefOf(route: object): string {
  return `#${queryOf(route)}`;
}

/** Where the page is, kept after the `#` of its address, so that a reload stays put. */
export function useAddress<Route extends object>(): [Route, (route: Route) => void] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  function go(route: Route): void {
    location.hash = hrefOf(route);
    // Not left to `hashchange`, which comes later: the next keystroke must already go to the new place.
    setHash(location.hash);
  }

  return [Object.fromEntries(new URLSearchParams(hash.slice(1))) as Route, go];
}
