import { randomBytes } from "node:crypto";
import { auditWorkspace } from "../runtime/audit/workspace.js";
import type { Core } from "../runtime/core.js";
import { WORKSPACE } from "../store/audit.js";
import { Conflict } from "../store/database.js";
import { deleteToken, insertToken, listTokens, type Scope } from "../store/tokens.js";
import { CountersignError } from "../workflow/errors.js";
import { sha256 } from "../workflow/json.js";

export type Revocation = { kind: "revocation"; hash: string };

/** Returns the secret. It has 256 random bits, so a plain hash is all that its storage needs. */
export async function createToken({ db, clock }: Core, name: string, scopes: Scope[], by: string): Promise<string> {
  if (!/^[a-z\d][a-z\d._-]{0,39}$/.test(name)) {
    const rule = "up to 40 lower-case letters, digits, dots, dashes and underscores, such as deploy-bot";
    throw new CountersignError("bad-token-name", `A token's name is ${rule}.`);
  }
  const secret = `cs_${randomBytes(32).toString("base64url")}`;
  const token = { name, hash: sha256(secret), scopes, createdAt: clock.now() };
  const event = { kind: "token.created", actor: by, facts: { name, scopes } };
  await auditWorkspace(db, token.createdAt, event, [insertToken(token)]).catch((error) => {
    if (!(error instanceof Conflict)) throw error;
    throw new CountersignError("token-exists", `There is already a token named "${name}". Revoke it first.`);
  });
  return secret;
}

/** The server hears of it through the outbox, and then ends the token's streams and long-polls. */
export async function revokeToken({ db, clock, outbox }: Core, name: string, by: string): Promise<void> {
  const token = (await listTokens(db)).find((each) => each.name === name);
  if (!token) throw new CountersignError("unknown-token", `There is no token named "${name}".`);
  const payload: Revocation = { kind: "revocation", hash: token.hash };
  await auditWorkspace(db, clock.now(), { kind: "token.revoked", actor: by, facts: { name } }, [
    deleteToken(token.hash),
    outbox.put({ id: token.hash, lane: "revocations", position: 0, runId: WORKSPACE, payload }),
  ]);
}
