import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Catalogue } from "../http/console/protocol.js";
import { Field } from "../ui/field.js";
import { messageOf } from "../workflow/errors.js";
import { ask, hasToken, keepToken, Refusal, TOKEN_REFUSED } from "./server.js";

interface Entry {
  catalogue?: Catalogue;
  /** Until it is known whether the token that the browser has kept will do. */
  checking?: boolean;
  problem?: string;
}

/** The catalogue once the server takes a token, and the way to change that token. */
export function useEntry(): [Entry, (token: string | undefined) => void] {
  const [entry, setEntry] = useState<Entry>({ checking: true });
  const tryToken = (): Promise<void> => enter().then(setEntry, (error) => setEntry({ problem: messageOf(error) }));
  const isIn = entry.catalogue !== undefined;
  useEffect(() => void tryToken(), []);
  useEffect(() => {
    if (!isIn) return;
    // Starting afresh makes every view ask again, with whatever token comes next.
    const again = (): void => {
      setEntry({ checking: true });
      void tryToken();
    };
    addEventListener(TOKEN_REFUSED, again, { once: true });
    return () => removeEventListener(TOKEN_REFUSED, again);
  }, [isIn]);

  function change(token: string | undefined): void {
    keepToken(token);
    if (token) void tryToken();
    else setEntry({});
  }
  return [entry, change];
}

async function enter(): Promise<Entry> {
  const kept = hasToken() ? await present() : {};
  if (kept.catalogue) return kept;
  // Only the sandbox has this route.
  const lent = await fetch("../sandbox/console-token", { method: "POST" });
  if (!lent.ok) return kept;
  keepToken((await lent.json()).token);
  return present();
}

async function present(): Promise<Entry> {
  try {
    return { catalogue: await ask<Catalogue>("api/catalogue") };
  } catch (error) {
    if (!(error instanceof Refusal) || ![401, 403].includes(error.status)) throw error;
    keepToken(undefined);
    return { problem: error.message };
  }
}

export function SignIn({ problem, onToken }: { problem?: string; onToken(token: string): void }): VNode {
  const [[typed = ""], setTyped] = useState<string[]>([]);
  const [slip, setSlip] = useState<string>();
  function submit(event: Event): void {
    event.preventDefault();
    const isToken = /^[\w-]+$/.test(typed.trim());
    setSlip(isToken ? undefined : "That is not a token. One begins with cs_ and has no spaces.");
    if (isToken) onToken(typed.trim());
  }
  const hint = (
    <>
      This browser keeps it until you sign out. To make one:
      <code>countersign tokens create NAME --scope admin</code>
    </>
  );
  return (
    <main class="sign-in">
      <form class="panel form" onSubmit={submit}>
        <img src="icon.svg" alt="" width="40" height="40" />
        <h1>Countersign console</h1>
        <Field
          label="Token"
          control={{ type: "password" }}
          hint={hint}
          error={slip ?? problem}
          values={[typed]}
          onChange={setTyped}
        />
        <button type="submit" class="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
