import { randomUUID } from "node:crypto";
import type { ViewDefinition } from "./block-kit.js";
import { ApiError } from "./errors.js";
import { APP_ID, BOT_ID, TEAM } from "./identity.js";
import type { Storage, Table } from "./storage.js";
import type { View } from "./types.js";

const STACK_LIMIT = 3;

interface Shown {
  user: string;
  view: View;
}

/** Each person's App Home and their stack of modals. */
export class Views {
  readonly #shown: Table<Shown>;

  constructor(storage: Storage) {
    this.#shown = storage.table("views");
  }

  home(user: string): View | undefined {
    return this.#of(user, "home")[0];
  }

  modal(user: string): View | undefined {
    return this.#of(user, "modal").at(-1);
  }

  get(id: string): View | undefined {
    return this.#shown.get(id)?.view;
  }

  add(user: string, definition: ViewDefinition): View {
    if (this.#of(user, definition.type).length >= STACK_LIMIT) throw new ApiError("push_limit_reached");
    const id = `V${randomUUID().slice(0, 8).toUpperCase()}`;
    return this.#shown.set(id, { user, view: { ...definition, id, hash: randomUUID() } }).view;
  }

  update(id: string, definition: ViewDefinition, hash?: string): View {
    const shown = this.#shown.get(id);
    if (!shown) throw new ApiError("not_found");
    if (hash !== undefined && hash !== shown.view.hash) throw new ApiError("hash_conflict");
    return this.#shown.set(id, { ...shown, view: { ...definition, id, hash: randomUUID() } }).view;
  }

  showErrors(id: string, errors: Record<string, string>): void {
    const shown = this.#shown.get(id);
    if (shown) this.#shown.set(id, { ...shown, view: { ...shown.view, errors } });
  }

  close(id: string): void {
    this.#shown.delete(id);
  }

  closeModals(user: string): void {
    for (const { id } of this.#of(user, "modal")) this.close(id);
  }

  #of(user: string, type: View["type"]): View[] {
    return this.#shown.all().flatMap((shown) => (shown.user === user && shown.view.type === type ? shown.view : []));
  }
}

export function viewOnWire({ errors, ...view }: View, values: object = {}): Record<string, unknown> {
  const owner = { team_id: TEAM.id, app_id: APP_ID, bot_id: BOT_ID };
  return { callback_id: "", private_metadata: "", ...view, ...owner, state: { values } };
}
