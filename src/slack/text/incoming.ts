const TOKEN = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const ENTITY = /&(amp|lt|gt);/g;
const SCHEME = /^[a-z][a-z\d+.-]*:(?:\/\/)?/i;

/** What a person typed, from the text of Slack's message or command. */
export function plainText(slackText: string): string {
  // Tokens first: decoding would turn a typed "<@U1>" into one.
  return slackText
    .replace(TOKEN, (token, target: string, label?: string) => unwrap(target, label) ?? token)
    .replace(ENTITY, (_, name: string) => (name === "amp" ? "&" : name === "lt" ? "<" : ">"));
}

function unwrap(target: string, label: string | undefined): string | undefined {
  const named = (sigil: string, id: string): string => (label?.startsWith(sigil) ? label : sigil + (label || id));
  if (target.startsWith("@") || target.startsWith("#")) return named(target.charAt(0), target.slice(1));
  if (target.startsWith("!subteam^")) return named("@", target.slice("!subteam^".length));
  if (/^!(?:here|channel|everyone)$/.test(target)) return `@${target.slice(1)}`;
  if (target.startsWith("!")) return label;
  if (!SCHEME.test(target)) return undefined;
  if (!label || label === target) return target.replace(/^mailto:/, "");
  // Slack adds the scheme to an address typed without one.
  return label === target.replace(SCHEME, "") ? label : `${label} (${target})`;
}
