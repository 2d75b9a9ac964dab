const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const CHARACTERS: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** Slack's `<target|label>`: a mention, a date or a link. */
export const TOKEN = /<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>/g;
/** An address in running text. It leaves out the punctuation after it, and never ends inside an entity. */
export const BARE_URL = /https?:\/\/(?:&amp;|&(?!amp;|[lg]t;)|[^\s<>|&])*[^\s<>|&.,;:!?)'"*_~`]/g;
export const BARE_MENTION = /(?<![\p{L}\p{N}])@([\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*)/gu;
export const BROADCASTS = ["channel", "here", "everyone"] as const;

export function escapeText(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
}

export function unescapeText(text: string): string {
  return text.replace(/&(?:amp|lt|gt);/g, (entity) => CHARACTERS[entity] ?? entity);
}

export function isBroadcast(name: string): boolean {
  return BROADCASTS.some((broadcast) => broadcast === name);
}
