/**
 * Replaces each character of a text by what `rule` makes of it, and asks the rule only once for each different one.
 * Unicode patterns that are run over all of a long text would keep Slack's requests waiting.
 */
export function byCharacter(rule: (character: string) => string): (text: string) => string {
  const known = new Map<number, Buffer>();
  function learn(point: number): Buffer {
    const result = Buffer.from(rule(String.fromCodePoint(point)), "utf16le");
    known.set(point, result);
    return result;
  }
  return (text) => {
    let bytes = Buffer.alloc(2 * text.length);
    let end = 0;
    for (let at = 0; at < text.length; at++) {
      const point = text.codePointAt(at) as number;
      if (point > 0xffff) at++;
      const result = known.get(point) ?? learn(point);
      if (end + result.length > bytes.length) bytes = Buffer.concat([bytes], 2 * (end + result.length));
      for (let index = 0; index < result.length; index++) bytes[end++] = result[index] as number;
    }
    return bytes.toString("utf16le", 0, end);
  };
}
