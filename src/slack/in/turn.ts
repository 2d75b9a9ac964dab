import type { Statement } from "../../store/database.js";
import type { StoredMail } from "../../store/mail.js";
import type { Desk } from "../desk.js";
import { note, type Reader } from "../out/notes.js";
import type { Message } from "../views/blocks.js";

/** An inbox entry, and the statement that marks it as dealt with. */
export interface Turn {
  mail: StoredMail;
  done: Statement;
}

/** Marks the entry as dealt with, in one commit with a private word to its sender, if there is one. */
export function finish(desk: Desk, { done }: Turn, to?: Reader, message?: Message): Promise<void> {
  return desk.engine.db.commit([done, ...(to && message ? [note(desk, to, message)] : [])]);
}
