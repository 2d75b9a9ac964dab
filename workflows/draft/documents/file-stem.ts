/** At four bytes a character, this leaves room for a suffix in the 255 bytes that file systems allow. */
const MAX_CHARACTERS = 50;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/** The title's words, in any script, joined by hyphens: safe as a file name on every system. */
export function fileStem(title: string): string {
  const plain = title.replace(/['’\p{Default_Ignorable_Code_Point}]/gu, "").normalize("NFKC");
  const words = plain.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? ["draft"];
  const characters = [...words.join("-")];
  const lastGap = characters.length > MAX_CHARACTERS ? characters.lastIndexOf("-", MAX_CHARACTERS) : -1;
  const stem = characters.slice(0, lastGap > 0 ? lastGap : MAX_CHARACTERS).join("");
  return WINDOWS_DEVICE.test(stem) ? `${stem}-draft` : stem;
}
