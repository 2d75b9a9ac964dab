import type { Span } from "@opentelemetry/api";

type Env = Record<string, string | undefined>;

const SECRET_NAME = /TOKEN|SECRET|KEY|PASSW|CREDENTIAL|AUTH|HEADERS|WEBHOOK/i;
/** A shorter value, such as "true" or "none", would be found in every text. */
const SHORTEST_SECRET = 8;
const KNOWN_SECRETS =
  /\b(?:xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|cs_)[\w+/=-]{16,}|(?<=:\/\/[^\s:/@"]{0,100}:)[^\s/@"]+(?=@)/g;
const REMOVED = "[secret]";

/** The one setting that lets prompts, drafts, tickets, tool arguments and errors' text into telemetry. */
export function exportsContent(env: Env = process.env): boolean {
  return env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT?.trim().toLowerCase() === "true";
}

export function attachContent(span: Span, name: string, content: () => unknown): void {
  if (span.isRecording() && exportsContent())
    span.setAttribute(name, secretRemover(process.env)(JSON.stringify(content())));
}

/** Takes out of JSON the environment's secrets, and whatever has the shape of a token. */
export function secretRemover(env: Env): (json: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) && !/^\d+$/.test(value) ? [value.trim()] : []))
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .map((secret) => JSON.stringify(secret).slice(1, -1))
    .sort((a, b) => b.length - a.length);
  return (json) =>
    secrets.reduce((text, secret) => text.replaceAll(secret, REMOVED), json).replace(KNOWN_SECRETS, REMOVED);
}
