import { Refusal } from "./errors.js";
import { BOT_USER_ID, TEAM } from "./identity.js";
import type { Storage, Table } from "./storage.js";
import type { Channel, Group, User } from "./types.js";

type NewUser = Pick<User, "id" | "name"> & Partial<User>;
type NewChannel = Pick<Channel, "id" | "name" | "members"> & { is_private?: boolean };

export interface WorkspaceSeed {
  users: NewUser[];
  groups: Group[];
  channels: NewChannel[];
}

const FULL_MEMBER = {
  team_id: TEAM.id,
  tz: "Etc/UTC",
  is_admin: false,
  is_owner: false,
  is_restricted: false,
  is_bot: false,
  is_stranger: false,
  deleted: false,
};

/** The people, groups and channels. Changes made here are an administrator's: they send the app no event. */
export class Workspace {
  readonly users: Table<User>;
  readonly groups: Table<Group>;
  readonly channels: Table<Channel>;

  constructor(storage: Storage, seed: WorkspaceSeed) {
    this.users = storage.table("users");
    this.groups = storage.table("groups");
    this.channels = storage.table("channels");
    for (const user of seed.users) if (!this.users.get(user.id)) this.addUser(user);
    for (const group of seed.groups) if (!this.groups.get(group.id)) this.addGroup(group);
    for (const channel of seed.channels) if (!this.channels.get(channel.id)) this.addChannel(channel);
  }

  user(id: string): User {
    return found(this.users.get(id), `user ${id}`);
  }

  channel(id: string): Channel {
    return found(this.channels.get(id), `channel ${id}`);
  }

  /** The user or group that `@name` stands for. */
  named(name: string): User | Group | undefined {
    const wanted = name.toLowerCase();
    return (
      this.users.all().find((user) => user.name.toLowerCase() === wanted) ??
      this.groups.all().find((group) => group.handle === wanted)
    );
  }

  addUser(user: NewUser): User {
    return this.users.set(user.id, { ...FULL_MEMBER, real_name: user.name, ...user });
  }

  addGroup(group: Group): Group {
    return this.groups.set(group.id, group);
  }

  addChannel({ is_private, ...channel }: NewChannel): Channel {
    return this.channels.set(channel.id, { ...channel, type: is_private ? "group" : "channel", is_archived: false });
  }

  setGroupMembers(id: string, users: string[]): void {
    this.groups.set(id, { ...found(this.groups.get(id), `group ${id}`), users });
  }

  deactivate(user: string): void {
    this.users.set(user, { ...this.user(user), deleted: true });
  }

  archive(channel: string, archived = true): void {
    this.channels.set(channel, { ...this.channel(channel), is_archived: archived });
  }

  addMember(id: string, user: string): void {
    const channel = this.channel(id);
    this.channels.set(id, { ...channel, members: [...new Set([...channel.members, this.user(user).id])] });
  }

  removeMember(id: string, user: string): void {
    const channel = this.channel(id);
    this.channels.set(id, { ...channel, members: channel.members.filter((member) => member !== user) });
  }

  /** A person's direct messages with the app, or with another person. */
  directChannel(user: string, other = BOT_USER_ID): Channel {
    const members = [this.user(user).id, this.user(other).id].sort();
    const id = `D${members.flatMap((member) => (member === BOT_USER_ID ? [] : member.slice(1))).join("")}`;
    return (
      this.channels.get(id) ??
      this.channels.set(id, { id, name: "directmessage", type: "im", members, is_archived: false })
    );
  }
}

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal(`There is no ${what}.`);
  return value;
}
