/** A seeded source of choices (mulberry32). */
export function chanceFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    next,
    between,
    happens: (odds: number) => next() < odds,
    pick: <T>(items: readonly T[]): T => items[between(0, items.length - 1)],
    /** One of the keys, each as likely as its weight. */
    weighted(weights: Record<string, number>) {
      let left = next() * Object.values(weights).reduce((sum, weight) => sum + weight, 0);
      for (const [key, weight] of Object.entries(weights)) {
        left -= weight;
        if (left < 0) return key;
      }
      throw new Error("There is nothing to choose from.");
    },
    uuid() {
      const hex = () => between(0, 0xffff).toString(16).padStart(4, "0");
      return `${hex()}${hex()}-${hex()}-${hex()}-${hex()}-${hex()}${hex()}${hex()}`;
    },
  };
}
