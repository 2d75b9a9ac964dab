import type { VNode } from "preact";
import { IconButton } from "../../../ui/icon.js";
import type { User } from "../../slack/types.js";
import { Avatar } from "./avatar.js";
import type { Route } from "./route.js";
import { useSession } from "./session.js";

export function TopBar({ route, user, onMenu }: { route: Route; user: string; onMenu(): void }): VNode {
  const { screen, go } = useSession();
  const people = screen.users.filter(({ is_bot, deleted }) => !is_bot && !deleted);
  return (
    <header class="top-bar">
      <IconButton icon="menu" label="Conversations" onClick={onMenu} />
      <h1>
        <Avatar name={screen.app.name} isApp /> {screen.app.name}
      </h1>
      <p class="sandbox-label">Sandbox: nothing here reaches real Slack</p>
      <a href="console/">Console</a>
      <div class="switch">
        <label for="acting-as">Acting as</label>
        <Avatar name={screen.names[user] ?? user} />
        <select id="acting-as" value={user} onChange={(event) => go({ ...route, user: event.currentTarget.value })}>
          {people.map((person) => (
            <option value={person.id}>{person.real_name + roleOf(person)}</option>
          ))}
        </select>
      </div>
    </header>
  );
}

function roleOf({ is_admin, is_owner, is_restricted, is_stranger }: User): string {
  if (is_admin || is_owner) return " (admin)";
  if (is_stranger) return " (external)";
  return is_restricted ? " (guest)" : "";
}
