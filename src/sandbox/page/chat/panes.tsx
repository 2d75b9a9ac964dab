import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon, IconButton } from "../../../ui/icon.js";
import type { Conversation, Screen, ShownMessage } from "../../protocol.js";
import { Blocks } from "../blocks/blocks.js";
import { Mrkdwn } from "../blocks/rich-text.js";
import { Composer } from "./composer.js";
import { MessageRow } from "./message.js";
import { useSession } from "./session.js";
import { ConversationName, titleOf } from "./sidebar.js";

const HINTS_DISMISSED = "hints dismissed";

export function ChannelPane({ open, onEarlier }: { open: NonNullable<Screen["open"]>; onEarlier(): void }): VNode {
  const { app } = useSession().screen;
  const title = titleOf(open);
  const invitation = open.type === "im" ? "" : ` Type \`/invite @${app.name}\` to add it.`;
  return (
    <section class="pane" aria-label={title}>
      <header>
        <h2>
          <ConversationName of={open} />
        </h2>
        {!open.hasApp && <Mrkdwn text={`${app.name} is not here.${invitation}`} />}
      </header>
      <Hints />
      <div class="scroller">
        <div role="log" aria-label="Messages">
          {open.messages.length === 0 && <p class="empty">No messages yet.</p>}
          {open.hasEarlier && (
            <button type="button" class="button small earlier" onClick={onEarlier}>
              Show earlier messages
            </button>
          )}
          {open.messages.map((message) => (
            <MessageRow key={message.ts} message={message} />
          ))}
        </div>
      </div>
      <Composer conversation={open} label={`Message ${title}`} />
    </section>
  );
}

export function ThreadPane({ open, messages }: { open: Conversation; messages: ShownMessage[] }): VNode {
  const { screen, go } = useSession();
  return (
    <aside class="pane thread" aria-label="Thread">
      <header>
        <h2>Thread</h2>
        <div class="text">{titleOf(open)}</div>
        <IconButton icon="close" label="Close thread" onClick={() => go({ user: screen.user, place: open.id })} />
      </header>
      <div class="scroller">
        <div role="log" aria-label="Replies">
          {messages.map((message) => (
            <MessageRow key={message.ts} message={message} inThread />
          ))}
        </div>
      </div>
      <Composer conversation={open} thread={messages[0]?.ts} label="Reply" />
    </aside>
  );
}

export function HomePane(): VNode {
  const { screen, act } = useSession();
  const { home, app } = screen;
  useEffect(() => void act({ type: "openHome" }), []);
  return (
    <section class="pane" aria-label="App Home">
      <header>
        <h2>
          <Icon name="home" /> {app.name}
        </h2>
      </header>
      <div class="home">
        {home ? (
          <Blocks
            blocks={home.blocks}
            onPress={(button) => act({ type: "click", on: { view: home.id }, blocks: home.blocks, button })}
          />
        ) : (
          <p class="empty">The app has published nothing here yet.</p>
        )}
      </div>
    </section>
  );
}

function Hints(): VNode | null {
  const { hints } = useSession().screen;
  const [dismissed, setDismissed] = useState(sessionStorage.getItem(HINTS_DISMISSED) !== null);
  if (dismissed || hints.length === 0) return null;

  function dismiss(): void {
    sessionStorage.setItem(HINTS_DISMISSED, "");
    setDismissed(true);
  }

  return (
    <div class="hints" role="note" aria-label="Try it">
      <h3>Try it</h3>
      <ol>
        {hints.map((hint) => (
          <li>
            <Mrkdwn text={hint} />
          </li>
        ))}
      </ol>
      <IconButton icon="close" label="Hide the hints" onClick={dismiss} />
    </div>
  );
}
