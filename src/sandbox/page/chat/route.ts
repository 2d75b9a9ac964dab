/** Kept in the address, so each tab can be a different person. */
export interface Route {
  user?: string;
  place?: string;
  thread?: string;
}

/** Where one of the stand-in's permalinks leads. Its port is ignored, as that changes with every start. */
export function routeOfPermalink({ hostname, pathname, searchParams }: URL): Route | undefined {
  const [, place, seconds, micros] = /^\/archives\/(\w+)\/p(\d+)(\d{6})$/.exec(pathname) ?? [];
  if (hostname !== "127.0.0.1" || !place) return undefined;
  return { place, thread: searchParams.get("thread_ts") ?? `${seconds}.${micros}` };
}
