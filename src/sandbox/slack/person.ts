import { Refusal } from "./errors.js";
import { announce, type DeliveryOptions } from "./events.js";
import { attachmentOf, type StoredFile } from "./files.js";
import type { Answers } from "./forms.js";
import { BOT_USER_ID } from "./identity.js";
import { type ButtonName, sendClick, sendClose, sendCommand, sendSubmission } from "./interactions.js";
import { takesDirectMessages } from "./manifest.js";
import { edit, post } from "./posting.js";
import { encodeTyped } from "./typed-text.js";
import type { Ack, Channel, Message, SlackEvent, User, View } from "./types.js";
import { viewOnWire } from "./views.js";
import type { World } from "./world.js";

export interface SayOptions extends DeliveryOptions {
  /** The text is already in Slack's encoding, as for a link with a label of its own. */
  raw?: boolean;
}

export interface ReplyOptions extends SayOptions {
  /** "Also send to the channel". */
  broadcast?: boolean;
}

export type Upload = Pick<StoredFile, "name" | "claims"> & { content: string | Buffer };

export interface Said extends Ack {
  message: Message;
  event: SlackEvent;
}

/** Someone using Slack. What Slack's client would not let them do rejects with a `Refusal`. */
export class Person {
  readonly #world: World;

  constructor(
    world: World,
    readonly id: string,
  ) {
    this.#world = world;
    world.workspace.user(id);
  }

  async command(channel: string, typed: string): Promise<Ack> {
    return sendCommand(this.#world, this.#user, this.#joined(channel), typed);
  }

  say(channel: string, text: string, options: SayOptions = {}): Promise<Said> {
    return this.#write({ channel, text }, options);
  }

  editMessage(message: Message, text: string): void {
    edit(this.#world, message, { text: encodeTyped(text, this.#world.workspace, "message") });
  }

  async reply(channel: string, thread_ts: string, text: string, options: ReplyOptions = {}): Promise<Said> {
    if (!this.#world.history.find(channel, thread_ts)) throw new Refusal(`There is no message ${thread_ts}.`);
    return this.#write(
      { channel, text, thread_ts, ...(options.broadcast && { subtype: "thread_broadcast" }) },
      options,
    );
  }

  async share(channel: string, text: string, ...uploads: Upload[]): Promise<Said> {
    const place = { user: this.id, channel: this.#joined(channel).id };
    const files = uploads.map(({ content, ...file }) => {
      const bytes = Buffer.from(content);
      return this.#world.files.add({ ...file, ...place, size: bytes.length, content: bytes.toString("base64") });
    });
    return this.#write({ channel, text, subtype: "file_share", files: files.map(attachmentOf) }, {});
  }

  /** Clicks what the given snapshot shows, as on a screen that has not caught up. Any confirm dialog is accepted. */
  async click(surface: Message | View, button: ButtonName): Promise<Ack> {
    return sendClick(this.#world, this.#user, surface, button);
  }

  modal(): View | undefined {
    return this.#world.views.modal(this.id);
  }

  /** Inputs that are not named keep their initial values. */
  async submit(answers: Answers = {}): Promise<Ack> {
    return sendSubmission(this.#world, this.#user, this.#openModal(), answers);
  }

  async closeModal(): Promise<void> {
    return sendClose(this.#world, this.#user, this.#openModal());
  }

  async invite(channel: string, who: string): Promise<Said> {
    const world = this.#world;
    const { type, members, name } = this.#joined(channel);
    if (type === "im") throw new Refusal("Nobody can be added to a direct message.");
    if (members.includes(who)) throw new Refusal(`${world.workspace.user(who).real_name} is already in #${name}.`);
    world.workspace.addMember(channel, who);
    const text = `<@${who}> has joined the channel`;
    const { ack, ...posted } = post(world, { channel, user: who, subtype: "channel_join", text, previews: false });
    const joined = { type: "member_joined_channel", channel, user: who, inviter: this.id, event_ts: posted.message.ts };
    announce(world, joined.type, joined, { deliver: who === BOT_USER_ID || members.includes(BOT_USER_ID) });
    return { ...(await ack), ...posted };
  }

  archive(channel: string): Promise<Ack> {
    const { type } = this.#joined(channel);
    this.#world.workspace.archive(channel);
    return announce(this.#world, `${type}_archive`, { type: `${type}_archive`, channel, user: this.id }).ack;
  }

  removeApp(channel: string): Promise<Ack> {
    const { type } = this.#joined(channel);
    this.#world.workspace.removeMember(channel, BOT_USER_ID);
    return announce(this.#world, `${type}_left`, { type: `${type}_left`, channel, actor_id: this.id }).ack;
  }

  openHome(): Promise<Ack> {
    const { workspace, history } = this.#world;
    const home = this.home();
    return announce(this.#world, "app_home_opened", {
      type: "app_home_opened",
      tab: "home",
      user: this.id,
      channel: workspace.directChannel(this.id).id,
      view: home && viewOnWire(home),
      event_ts: history.nextTs(),
    }).ack;
  }

  home(): View | undefined {
    return this.#world.views.home(this.id);
  }

  /** The ephemeral messages shown to this person, oldest first. */
  notes(): Message[] {
    return this.#world.history.notes(this.id);
  }

  get #user(): User {
    return this.#world.workspace.user(this.id);
  }

  #openModal(): View {
    const modal = this.modal();
    if (!modal) throw new Refusal(`${this.#user.real_name} has no modal open.`);
    return modal;
  }

  #joined(id: string): Channel {
    const channel = this.#world.workspace.channel(id);
    if (!channel.members.includes(this.id)) throw new Refusal(`${this.#user.real_name} is not in #${channel.name}.`);
    if (channel.is_archived) throw new Refusal(`#${channel.name} is archived.`);
    return channel;
  }

  async #write(
    typed: Pick<Message, "channel" | "text" | "thread_ts" | "subtype" | "files">,
    options: SayOptions,
  ): Promise<Said> {
    const world = this.#world;
    const { type, members } = this.#joined(typed.channel);
    if (type === "im" && members.includes(BOT_USER_ID) && !takesDirectMessages(world.manifest)) {
      throw new Refusal("Sending messages to this app has been turned off in its manifest.");
    }
    const text = options.raw ? typed.text : encodeTyped(typed.text, world.workspace, "message");
    const author = { user: this.id, ...(this.#user.is_bot && { bot_id: `B${this.id.slice(1)}` }) };
    const { ack, ...posted } = post(world, { ...typed, ...author, text, previews: true }, options);
    return { ...(await ack), ...posted };
  }
}
