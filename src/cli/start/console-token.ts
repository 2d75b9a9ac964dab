import { createToken, revokeToken } from "../../http/tokens.js";
import type { Core } from "../../runtime/core.js";
import { listTokens } from "../../store/tokens.js";
import { sha256 } from "../../workflow/json.js";

const NAME = "sandbox-console";

/** Gives the sandbox's own admin token, which is made when first asked for. Its secret lasts as long as the process. */
export function consoleToken(core: Core): () => Promise<string> {
  let latest = Promise.resolve("");

  async function renew(secret: string): Promise<string> {
    const stored = (await listTokens(core.db)).find(({ name }) => name === NAME);
    if (stored?.hash === sha256(secret)) return secret;
    if (stored) await revokeToken(core, NAME, "sandbox");
    return createToken(core, NAME, ["admin"], "sandbox");
  }

  return () => {
    latest = latest.catch(() => "").then(renew);
    return latest;
  };
}
