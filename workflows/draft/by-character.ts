/**
 * Replaces each character of a text by what `rule` makes of it, and asks the rule only once for each different one.
 * Unicode patterns that are run over all of a long text would keep Slack's requests waiting.
 */
export function byCharacter(rule: (character: string) => string): (text: string) => string {
  const known = new Map<number, string>();
  // Most stay as they are, which this tells much sooner than the map.
  const stays = new Uint8Array(0x10000);

  function learn(point: number): string {
    const character = String.fromCodePoint(point);
    const result = rule(character);
    known.set(point, result);
    if (result === character && character.length === 1) stays[point] = 1;
    return result;
  }

  return (text) => {
    let utf16 = Buffer.alloc(2 * text.length);
    let end = 0;
    function put(unit: number): void {
      if (end === utf16.length) utf16 = Buffer.concat([utf16], 2 * end);
      utf16[end++] = unit & 0xff;
      utf16[end++] = unit >> 8;
    }
    for (let at = 0; at < text.length; at++) {
      const point = text.codePointAt(at) as number;
      if (point > 0xffff) at++;
      else if (stays[point]) {
        put(point);
        continue;
      }
      const result = known.get(point) ?? learn(point);
      for (let index = 0; index < result.length; index++) put(result.charCodeAt(index));
    }
    return utf16.toString("utf16le", 0, end);
  };
}
