import { unescape as urlDecoded } from "node:querystring";
import type { Span } from "@opentelemetry/api";
import { type Env, variable } from "../workflow/env.js";

const SECRET_NAME = /TOKEN|SECRET|KEY|PASSW|CREDENTIAL|AUTH|HEADERS|WEBHOOK/i;
/** A shorter value, such as "true" or "none", would be found in every text. */
const SHORTEST_SECRET = 8;
/** A prompt is often JSON itself, in which a line begins after a backslash and an n. */
const TOKEN = /(?:\b|(?<=\\[nrt]))(?:xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|cs_)[\w+/=-]{16,}/g;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@"]{0,100}:)[^\s/@"]+(?=@)/g;
const REMOVED = "[secret]";

/** The one setting that lets prompts, drafts, tickets, tool arguments and errors' text into telemetry. */
export function exportsContent(env: Env = process.env): boolean {
  return variable(env, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")?.toLowerCase() === "true";
}

export function attachContent(span: Span, name: string, content: () => unknown): void {
  if (span.isRecording() && exportsContent()) span.setAttribute(name, secretlessJson(process.env)(content()));
}

/** Writes JSON without the environment's secrets, and without whatever has the shape of a token. */
export function secretlessJson(env: Env): (value: unknown) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => secretsIn(name, value.trim()))
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const clean = (text: string): string =>
    [...secrets, TOKEN, URL_PASSWORD].reduce<string>((rest, secret) => rest.replaceAll(secret, REMOVED), text);
  return (value) => JSON.stringify(value, (_, each) => (typeof each === "string" ? clean(each) : each));
}

function secretsIn(name: string, value: string): string[] {
  const passwords = value.match(URL_PASSWORD) ?? [];
  // As in "authorization=Basic%20abc,tenant=def".
  const headers = name.endsWith("HEADERS")
    ? value.split(",").map((pair) => urlDecoded(pair).replace(/^[^=]*=(?:.* )?/, ""))
    : [];
  return [
    ...(SECRET_NAME.test(name) ? [value] : []),
    ...headers,
    ...passwords,
    ...passwords.map((each) => urlDecoded(each)),
  ];
}
