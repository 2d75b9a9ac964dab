import { draftText } from "../work.js";

function filled(length, piece) {
  let text = "";
  for (let n = 0; text.length < length; n++) text += piece(n);
  return text.slice(0, length);
}

const words = (n, length) => draftText(n).slice(20 + ((n * 37) % 1000), 20 + ((n * 37) % 1000) + length);
export const LAST_WORDS = "That is all.";

/** Markdown with something of everything. */
export function article(length) {
  const section = (n) =>
    `## Part ${n}\n\n${words(n, 400)} **bold ${n}** and [a link](https://example.com/${n}) 🎉 ${words(n + 1, 200)}.\n\n` +
    `- one ${words(n + 2, 60)}\n- two \`code\`\n\n| Name | Count |\n|---|---|\n| a${n} | ${n} |\n\n\`\`\`\nx = ${n}\n\`\`\`\n\n`;
  const text = filled(length, section);
  return `${text.slice(0, text.lastIndexOf("## Part"))}${LAST_WORDS}`;
}

export const EMAIL = "jo@example.com";

/** A pasted exchange of mails, full of numbers that have to be told apart. */
export function ticket(length) {
  const mail = (n) =>
    `On 2026-03-${10 + (n % 18)} ${EMAIL} wrote: I paid $49.90 for order ORD-${1000 + n} with 4242 4242 4242 4242. ` +
    `Call +44 20 7946 0${100 + (n % 900)} or (415) 555-2671. ${words(n, 300)}\n`;
  return filled(length, mail);
}
