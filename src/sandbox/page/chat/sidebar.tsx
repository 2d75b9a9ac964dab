import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { hrefOf } from "../../../ui/address.js";
import { Icon } from "../../../ui/icon.js";
import type { Conversation } from "../../protocol.js";
import { Avatar } from "./avatar.js";
import { useSession } from "./session.js";

/** Without `isTheirs` the screen is still that of the person before, to whom its links would switch back. */
export function Sidebar({ isTheirs, onChoose }: { isTheirs: boolean; onChoose(): void }): VNode {
  const { screen, go } = useSession();
  const { user, open, conversations, app } = screen;
  const readKey = (id: string): string => `read ${user} ${id}`;
  useEffect(() => {
    if (open?.latest) localStorage.setItem(readKey(open.id), open.latest);
  }, [user, open?.id, open?.latest]);

  if (!isTheirs) return <nav class="sidebar" aria-label="Conversations" />;

  function entry(place: string, label: ComponentChildren, latest = ""): VNode {
    const isOpen = place === (open?.id ?? "home");
    const isUnread = !isOpen && latest > (localStorage.getItem(readKey(place)) ?? "");
    const choose = (event: MouseEvent): void => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      go({ user, place });
      onChoose();
    };
    return (
      <li key={place}>
        <a
          href={hrefOf({ user, place })}
          aria-current={isOpen && "page"}
          class={isUnread ? "unread" : ""}
          title={isUnread ? "New messages" : undefined}
          onClick={choose}
        >
          {label}
        </a>
      </li>
    );
  }

  const list = (direct: boolean): VNode[] =>
    conversations
      .filter(({ type }) => (type === "im") === direct)
      .map((conversation) => entry(conversation.id, <ConversationName of={conversation} />, conversation.latest));

  return (
    <nav class="sidebar" aria-label="Conversations">
      {app.hasHome && <ul>{entry("home", [<Icon name="home" />, "App Home"])}</ul>}
      <h2>Channels</h2>
      <ul>{list(false)}</ul>
      <h2>Direct messages</h2>
      <ul>{list(true)}</ul>
    </nav>
  );
}

export function ConversationName({ of: { type, name, hasApp } }: { of: Conversation }): VNode {
  return (
    <>
      {type === "im" ? <Avatar name={name} isApp={hasApp} /> : <Icon name={type === "group" ? "lock" : "hash"} />}
      {name}
    </>
  );
}

export function titleOf({ type, name }: Conversation): string {
  return type === "im" ? name : `#${name}`;
}
