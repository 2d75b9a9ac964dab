import type { UsersInfoResponse } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { Person } from "../review/policy.js";
import type { Clock } from "../runtime/clock.js";
import type { Directory } from "../runtime/options.js";
import { NOT_IN_CHANNEL } from "../runtime/reports/stalled.js";
import { StepError } from "../workflow/errors.js";
import type { SlackApi } from "./api.js";
import { hasCause, isRefusal } from "./errors.js";

/** Someone who is removed from a group stops counting within this time. */
const FRESH_FOR = 30_000;

const MOST_TOLD_OF_A_GROUP = 20;
const NEVER_ABORTS = new AbortController().signal;

export interface Identity {
  userId: string;
  teamId: string;
  /** The workspace's address, ending in a slash. */
  url: string;
}

export function isGroup(id: string): boolean {
  return /^S[A-Z\d]+$/.test(id);
}

/** Who people are, according to Slack. */
export class People implements Directory {
  readonly #api: SlackApi;
  readonly #clock: Clock;
  readonly #bot: Identity;
  readonly #admins: readonly string[];
  readonly #answers = new LRUCache<string, { askedAt: number; answer: Promise<unknown> }>({ max: 10_000 });

  constructor(api: SlackApi, clock: Clock, bot: Identity, admins: readonly string[]) {
    this.#api = api;
    this.#clock = clock;
    this.#bot = bot;
    this.#admins = admins;
  }

  async lookUp(id: string, among: readonly string[]): Promise<Person> {
    const groups = among.filter(isGroup);
    const [{ standing }, members] = await Promise.all([
      this.#account(id),
      Promise.all(groups.map((group) => this.membersOf(group))),
    ]).catch((error) => {
      // Trying again would not help, so the person is told at once.
      throw isRefusal(error) ? new StepError(error.code, error.message, { untouched: true }) : error;
    });
    return { id, standing, groups: groups.filter((_, index) => members[index]?.includes(id)) };
  }

  async isAdmin(id: string): Promise<boolean> {
    const { standing, administers } = await this.#account(id);
    if (this.#admins.includes(id)) return true;
    return standing === "member" && (administers || (await this.lookUp(id, this.#admins)).groups.length > 0);
  }

  async membersOf(usergroup: string): Promise<string[] | undefined> {
    if (!isGroup(usergroup)) return undefined;
    return this.#ask(usergroup, async () => {
      const group = await this.#api.call("usergroups.users.list", { usergroup }).catch((error) => {
        if (hasCause(error, "no_such_subteam")) return { users: [] };
        throw error;
      });
      return group.users ?? [];
    });
  }

  /** One call for all groups, since Slack allows only twenty a minute for single ones. */
  async groupsOf(user: string): Promise<string[]> {
    const groups = await this.#ask("groups", async () => {
      const askedAt = this.#clock.now();
      const { usergroups = [] } = await this.#api.call("usergroups.list", { include_users: true });
      for (const { id = "", users = [] } of usergroups)
        this.#answers.set(id, { askedAt, answer: Promise.resolve(users) });
      return usergroups;
    });
    return groups.flatMap(({ id, users }) => (id && users?.includes(user) ? id : []));
  }

  /** Of these people, those whom a mention in the channel would not reach. A group counts as reached if one member is. */
  async unreached(ids: readonly string[], channel: string): Promise<string[]> {
    const found = new Set<string>();
    for (const id of channel.startsWith("D") ? [] : ids) {
      const people = (await this.membersOf(id)) ?? [id];
      const reached = await Promise.all(people.map((person) => this.isIn(person, channel)));
      if (!reached.includes(true)) for (const person of people.slice(0, MOST_TOLD_OF_A_GROUP)) found.add(person);
    }
    return [...found];
  }

  /** Those under `admins`, and the workspace's own admins and owners. */
  async admins(): Promise<string[]> {
    const found = (await Promise.all(this.#admins.map(async (id) => (await this.membersOf(id)) ?? id))).flat();
    for await (const { members = [] } of this.#api.pages("users.list", {}, { patience: NEVER_ABORTS })) {
      for (const { id, is_admin, is_owner, deleted, is_bot } of members)
        if (id && (is_admin || is_owner) && !deleted && !is_bot) found.push(id);
    }
    return [...new Set(found)];
  }

  channelsOf(user: string): Promise<string[]> {
    return this.#ask(`channels ${user}`, async () => {
      const found: string[] = [];
      for await (const { channels = [] } of this.#api.pages("users.conversations", {
        user,
        types: "public_channel,private_channel",
      })) {
        found.push(...channels.flatMap(({ id }) => id ?? []));
      }
      return found;
    });
  }

  async isIn(user: string, channel: string): Promise<boolean> {
    const members = await this.#ask(channel, async () => {
      const found = new Set<string>();
      try {
        for await (const page of this.#api.pages("conversations.members", { channel }))
          for (const id of page.members ?? []) found.add(id);
      } catch (error) {
        if (!hasCause(error, NOT_IN_CHANNEL)) throw error;
      }
      return found;
    });
    return members.has(user);
  }

  /** The id of the app's direct messages with a person. */
  directChannel(user: string): Promise<string> {
    return this.#ask(
      `direct ${user}`,
      async () => (await this.#api.call("conversations.open", { users: user })).channel?.id as string,
    );
  }

  #account(id: string): Promise<{ standing: Person["standing"]; administers: boolean }> {
    return this.#ask(id, async () => {
      const { user = {} } = await this.#api.call("users.info", { user: id }).catch((error) => {
        if (hasCause(error, "user_not_found")) return { user: { deleted: true } } as UsersInfoResponse;
        throw error;
      });
      const { teamId } = this.#bot;
      // On Enterprise Grid, a member's home workspace can be another than ours.
      const belongs = user.team_id === teamId || user.enterprise_user?.teams?.includes(teamId);
      const administers = Boolean(user.is_admin || user.is_owner);
      if (user.deleted) return { standing: "deactivated", administers };
      if (user.is_bot || id === "USLACKBOT") return { standing: "bot", administers };
      if (user.is_stranger || !belongs) return { standing: "outsider", administers };
      return { standing: user.is_restricted || user.is_ultra_restricted ? "guest" : "member", administers };
    });
  }

  /** Callers share one question. Its age counts from when it was asked, and a failure is not kept. */
  #ask<T>(key: string, question: () => Promise<T>): Promise<T> {
    const now = this.#clock.now();
    const known = this.#answers.get(key);
    if (known && Math.abs(now - known.askedAt) < FRESH_FOR) return known.answer as Promise<T>;
    const answer = question();
    this.#answers.set(key, { askedAt: now, answer });
    answer.catch(() => this.#answers.delete(key));
    return answer;
  }
}
