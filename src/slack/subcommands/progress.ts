import type { Desk } from "../desk.js";
import type { Place, Posted } from "../out/poster.js";
import { context, safe, say } from "../views/blocks.js";

/** A quarter of Slack's allowance for updates, which cards need too. */
const UPDATE_EVERY = 5000;

/** One message that shows the latest word on work under way. */
export class Progress {
  readonly #desk: Desk;
  readonly #heading: string;
  #post: Promise<Posted>;
  #latest = "";
  #cancel: (() => void) | undefined;
  #stopped = false;

  /** After a restart, the message from before is used again. */
  static async post(desk: Desk, place: Place, heading: string): Promise<Progress> {
    return new Progress(desk, await desk.poster.postOnce(place, () => say(heading)), heading);
  }

  private constructor(desk: Desk, post: Posted, heading: string) {
    this.#desk = desk;
    this.#post = Promise.resolve(post);
    this.#heading = heading;
  }

  readonly show = (text: string): void => {
    this.#latest = text;
    if (!this.#stopped) this.#cancel ??= this.#desk.engine.clock.after(UPDATE_EVERY, () => this.#send());
  };

  /** Once this resolves, no update can land on top of the answer. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancel?.();
    await this.#post;
  }

  async #reread(post: Posted): Promise<Posted> {
    return (await this.#desk.poster.find(post.runId, post.name).catch(() => undefined)) ?? post;
  }

  #send(): void {
    this.#cancel = undefined;
    this.#post = this.#post.then((post) => {
      if (this.#stopped) return post;
      const message = say(this.#heading, context(safe(this.#latest, 500) || "…"));
      // A missed update costs nothing: another one, or the answer, follows.
      return this.#desk.poster.update(post, message).catch(() => this.#reread(post));
    });
  }
}
