export type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/** Tells watchers that something changed, once the code that changed it has finished. */
export class Changes {
  readonly #watchers = new Set<() => void>();
  #due = false;

  notify(): void {
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => {
      this.#due = false;
      for (const watcher of [...this.#watchers]) watcher();
    });
  }

  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  until<T>(read: () => T): Promise<Truthy<T>> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        try {
          const value = read();
          if (!value) return;
          resolve(value as Truthy<T>);
        } catch (error) {
          reject(error);
        }
        stop();
      };
      const stop = this.watch(check);
      check();
    });
  }
}
