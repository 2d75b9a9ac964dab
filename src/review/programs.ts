/** No person's id has a colon in it, so a program can never be taken for one. */
export const PROGRAM_PREFIX = "token:";

/** Who a token of this name is, as a requester and in the audit trail. */
export function programId(tokenName: string): string {
  return PROGRAM_PREFIX + tokenName;
}

export function isProgram(id: string): boolean {
  return id.startsWith(PROGRAM_PREFIX);
}
