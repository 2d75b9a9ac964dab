import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Catalogue } from "../http/console/protocol.js";
import { useAddress } from "../ui/address.js";
import { Agents } from "./chat.js";
import { useAnswer } from "./hooks.js";
import { href, type Place, type Route } from "./route.js";
import { RunPage } from "./run/run-page.js";
import { RunList } from "./run-list.js";
import { SignIn, useEntry } from "./sign-in.js";
import { Start } from "./start.js";

const VIEWS: [string, Route["view"]][] = [
  ["Runs", undefined],
  ["Stalled", "stalled"],
  ["Start", "start"],
  ["Agents", "agents"],
];

export function App(): VNode {
  const [{ catalogue, checking, problem }, setToken] = useEntry();
  const [route, go] = useAddress<Route>();
  const main = useRef<HTMLElement>(null);
  // The link that was followed is gone, and the keyboard would be left with nothing.
  useEffect(() => main.current?.focus(), [route.view, route.run, route.cursor]);
  if (checking) return <p class="empty">Loading…</p>;
  if (!catalogue) return <SignIn problem={problem} onToken={setToken} />;

  const { token, rehearsal } = catalogue;
  return (
    <div class="console">
      <header class="top-bar">
        <p class="brand">
          <img src="icon.svg" alt="" width="26" height="26" /> <span>Countersign</span>
        </p>
        <nav aria-label="Console">
          {VIEWS.filter(([, view]) => view !== "agents" || token.isAdmin).map(([label, view]) => (
            <a href={href({ view })} aria-current={view === route.view ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {rehearsal && <p class="sandbox-label">Sandbox</p>}
        {rehearsal ? (
          <a href="../">Back to the chat</a>
        ) : (
          <button type="button" class="link" onClick={() => setToken(undefined)}>
            Sign out {token.name}
          </button>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        <View catalogue={catalogue} route={route} go={go} />
      </main>
    </div>
  );
}

function View({ catalogue, ...place }: Place & { catalogue: Catalogue }): VNode {
  const { view, run } = place.route;
  // A deploy, or a save in the sandbox, may have changed the workflows since signing in.
  const { workflows } = useAnswer<Catalogue>("api/catalogue", view).value ?? catalogue;
  if (run) return <RunPage key={run} id={run} {...place} />;
  if (view === "start") return <Start workflows={workflows} {...place} />;
  if (view === "agents") return <Agents workflows={workflows} {...place} />;
  return <RunList workflows={workflows} {...place} />;
}
