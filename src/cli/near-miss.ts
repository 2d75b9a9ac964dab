import { closest, distance } from "fastest-levenshtein";

/** What to say after a word that is not known: the one that was probably meant, or else all there are. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, "");
  const candidates = known.map(plain);
  const best = closest(plain(word), candidates);
  const isNear = distance(plain(word), best) <= Math.max(2, best.length / 3);
  return isNear ? `Did you mean "${known[candidates.indexOf(best)]}"?` : `Choose from: ${known.join(", ")}.`;
}
