import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../workflow/errors.js";
import { ask } from "./server.js";

export interface Loaded<T> {
  value?: T;
  problem?: string;
}

/** Reads a path, and again whenever `edition` changes. Meanwhile the older answer for that path stays. */
export function useAnswer<T>(path: string | undefined, edition?: unknown): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    const left = new AbortController();
    ask<T>(path, left).then(
      (value) => left.signal.aborted || setLoaded({ path, value }),
      (error) => left.signal.aborted || setLoaded({ path, problem: messageOf(error) }),
    );
    return () => left.abort();
  }, [path, edition]);
  return loaded.path === path ? loaded : {};
}

/** Counts up at intervals, while the page can be seen. */
export function useTicks(every: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), every);
    return () => clearInterval(timer);
  }, [every]);
  return ticks;
}

interface Action {
  busy: boolean;
  problem?: string;
  /** Does nothing while an earlier call is under way. */
  perform(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "perform">>({ busy: false });
  async function perform(work: () => Promise<unknown>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    setState({ busy: false, problem: await work().then(() => undefined, messageOf) });
  }
  return { ...state, perform };
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Countersign console`;
  }, [title]);
}
