import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hrefOf, useAddress } from "../../../ui/address.js";
import { IconButton } from "../../../ui/icon.js";
import type { Deed } from "../../protocol.js";
import { SurroundingsContext } from "../blocks/surroundings.js";
import { Modal } from "./modal.js";
import { ChannelPane, HomePane, ThreadPane } from "./panes.js";
import { type Route, routeOfPermalink } from "./route.js";
import { sendAction, useScreen } from "./server.js";
import { SessionContext } from "./session.js";
import { Sidebar } from "./sidebar.js";
import { TopBar } from "./top-bar.js";

const PAGE_OF_MESSAGES = 50;

export function App(): VNode {
  const [route, go] = useAddress<Route>();
  const [limit, setLimit] = useState(PAGE_OF_MESSAGES);
  const [menuOpen, setMenuOpen] = useState(false);
  const [problem, setProblem] = useState<string>();
  const { latest, offline } = useScreen(route, limit);
  useEffect(() => setProblem(undefined), [route.user, route.place]);
  if (!latest) return <p class="empty">Connecting to the sandbox…</p>;

  const { screen } = latest;
  const { user, names, open, thread, modal } = screen;
  // Until the new screen arrives, nobody may type into, or click on, what another person or place showed.
  const isTheirs = [latest.route.user, user].includes(route.user);
  const isCurrent = isTheirs && [latest.route.place, open?.id].includes(route.place);

  async function act(deed: Deed, file?: File): Promise<boolean> {
    setProblem(undefined);
    const verdict = await sendAction({ user, deed }, file);
    if (verdict.problem) setProblem(verdict.problem);
    return !verdict.problem;
  }

  function localHref(url: URL): string | undefined {
    const target = routeOfPermalink(url);
    return target && hrefOf({ user, ...target });
  }

  return (
    <SessionContext.Provider value={{ screen, go, act }}>
      <SurroundingsContext.Provider value={{ names, reader: user, localHref }}>
        <div class="app" data-menu-open={menuOpen}>
          <TopBar route={route} user={isCurrent ? user : (route.user ?? user)} onMenu={() => setMenuOpen(!menuOpen)} />
          <Sidebar isTheirs={isTheirs} onChoose={() => setMenuOpen(false)} />
          <main key={`${user} ${open?.id}`}>
            {isCurrent && !open && <HomePane />}
            {isCurrent && open && <ChannelPane open={open} onEarlier={() => setLimit(limit + PAGE_OF_MESSAGES)} />}
            {isCurrent && open && thread && route.thread === thread[0]?.ts && (
              <ThreadPane key={route.thread} open={open} messages={thread} />
            )}
          </main>
          {isCurrent && modal && <Modal key={modal.id} view={modal} />}
          <div class="toasts">
            {offline && <p role="status">The sandbox has stopped. Waiting for it to come back…</p>}
            {problem && (
              <p role="alert">
                {problem}
                <IconButton icon="close" label="Dismiss" onClick={() => setProblem(undefined)} />
              </p>
            )}
          </div>
        </div>
      </SurroundingsContext.Provider>
    </SessionContext.Provider>
  );
}
