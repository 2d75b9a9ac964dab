import { StepError } from "countersign";
import { z } from "zod";

/** A secret is named, never written out. Errors quote the name, so capitals keep a pasted secret from passing for one. */
const Secret = z.strictObject(
  { env: z.string().regex(/^[A-Z_][A-Z\d_]*$/, "give the variable's name, in capitals, and not its value") },
  { error: "name an environment variable, as in { env: NAME }" },
);
const Address = z.union([z.url({ protocol: /^https?$/ }), Secret]);
const Phrases = z.array(
  z
    .string()
    .max(2000)
    .regex(/[\p{L}\p{N}\p{So}]/u, "needs a word in it"),
);

export const Format = z.enum(["md", "docx", "pdf"]);
export const Rules = z.object({ bannedPhrases: Phrases, disclaimers: Phrases });

const Server = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), Secret).optional(),
    url: Address.optional(),
    headers: z.record(z.string(), Secret).optional(),
    only: z.array(z.string()).optional(),
    safe: z.array(z.string()).default([]),
  })
  .refine(
    ({ command, args, env, url, headers }) => (url ? !(command || args || env) : command && !headers),
    "give either a command, with args and env, or a url, with headers",
  );

export const Settings = z.object({
  /** A first draft that scores less goes to the AI editor. */
  passMark: z.number().min(0).max(100).default(80),
  preview: z.boolean().default(false),
  styleGuide: z.string().optional(),
  bannedPhrases: Phrases.default([]),
  disclaimers: Phrases.default([]),
  mcp: z.record(z.string().regex(/^[\w-]{1,30}$/), Server).default({}),
  folder: z.string().min(1).optional(),
  webhook: z.strictObject({ url: Address, secret: Secret }).optional(),
  attach: z.array(Format).default([]),
});

export type Settings = z.output<typeof Settings>;

export function resolved(value: z.output<typeof Address>): string {
  if (typeof value === "string") return value;
  const found = process.env[value.env];
  if (found) return found;
  throw misconfigured(`The environment variable ${value.env} is not set. Set it and restart.`);
}

/** The run goes on by itself once the configuration is mended. */
export function misconfigured(message: string): StepError {
  return new StepError("draft-settings", message, { transient: true, untouched: true });
}
