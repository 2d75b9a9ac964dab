const oneOf = (...patterns: string[]): string => `(?:${patterns.join("|")})`;

export const THANKS = oneOf("(?:many )?thanks(?: a lot| so much)?", "thank you(?: (?:so|very) much)?", "thx", "ty");

const PRAISE = oneOf("good", "great", "fine", "perfect", "nice", "awesome", "excellent", "amazing", "lovely", "cool");

const PHRASE = oneOf(
  `(?:${THANKS}|cheers|tysm)(?: all| everyone| team)?`,
  "(?:all )?good to go",
  `(?:(?:this|that|it) )?(?:(?:looks?|looking|sounds|seems|reads|is|s|its|thats|all) )?(?:(?:really|very) )?` +
    `(?:${PRAISE}|ok|okay)(?: job| work| one| stuff)?(?: (?:to|by|with|for) me)?(?: now)?`,
  "(?:ship|send|publish|post|do|got|(?:i )?(?:love|like)) it",
  "go(?: ahead| for it)?",
  "works for me|well done|much better|no objections?",
  String.raw`lgtm|sgtm|shipit|yes(?: please)?|yep|yeah|yup|y|kk?|sure|agreed?|ack|noted|\+1`,
  // A verdict dressed up beyond the grammar decides nothing, but neither is it something to tell the writer.
  "(?:i )?(?:approved?|reject(?:ed)?)(?: it| this)?",
);

const NEXT_PHRASE = new RegExp(`${PHRASE} `, "gy");
const EMOJI = /:[a-z\d_+'-]+:|[:;]-?[dp]\b|[\d#*]\uFE0F?\u20E3/g;
const WORD = /\+1\b|[\p{L}\p{N}]+/gu;

/** Whether a reply is nothing but agreement, thanks, emoji and punctuation. */
export function isAssent(text: string): boolean {
  const words = text.toLowerCase().replace(EMOJI, " ").match(WORD) ?? [];
  return (
    words
      .map((word) => `${word} `)
      .join("")
      .replace(NEXT_PHRASE, "") === ""
  );
}
