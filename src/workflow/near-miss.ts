import { closest, distance } from "fastest-levenshtein";

/** The known word that was probably meant, if one is near enough. */
export function nearMiss(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, "");
  const candidates = known.map(plain);
  const best = closest(plain(word), candidates);
  return distance(plain(word), best) <= Math.max(2, best.length / 3) ? known[candidates.indexOf(best)] : undefined;
}

/** What to say after a word that is not known: the one that was probably meant, or else all there are. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  const meant = nearMiss(word, known);
  return meant ? `Did you mean "${meant}"?` : `Choose from: ${known.join(", ")}.`;
}
