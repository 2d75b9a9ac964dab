export type Env = Readonly<Record<string, string | undefined>>;

/** A blank variable, as in a copied `.env` template, counts as unset. */
export function variable(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}
