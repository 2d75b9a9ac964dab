import type { Statement } from "../../store/database.js";
import type { LogEntry } from "../../store/history.js";
import { deleteNote, loadNotes, saveNote } from "../../store/notes.js";
import type { RunStore } from "../../store/run-store.js";
import type { Json } from "../../workflow/json.js";

export const OUTCOME = "outcome";
export const FAILURES = "failures";
export const ASKS = "asks";
const LOG = "log:";

/** Whether a note of this name spares the next attempt work: an outcome, a result, or a nested graph's checkpoint. */
export function isSavedWork(name: string): boolean {
  return name === OUTCOME || name.startsWith("result:") || name.startsWith("graph:");
}

/** What one unfinished task has done: remembered results, failed attempts, and its outcome while siblings still run. */
export class TaskNotes {
  readonly #store: RunStore;
  readonly #task: string;
  readonly #values = new Map<string, Json>();
  readonly #onDisk = new Set<string>();
  readonly #unsaved = new Set<string>();
  #logged = 0;
  #saving: Promise<void> = Promise.resolve();

  constructor(store: RunStore, task: string) {
    this.#store = store;
    this.#task = task;
  }

  restore(name: string, value: Json): void {
    this.#values.set(name, value);
    this.#onDisk.add(name);
    if (name.startsWith(LOG)) this.#logged++;
  }

  get hasOutcome(): boolean {
    return this.#values.has(OUTCOME);
  }

  get log(): LogEntry[] {
    const log: LogEntry[] = [];
    for (let index = 0; index < this.#logged; index++) {
      const entry = this.get<LogEntry>(LOG + index);
      if (entry) log.push(entry);
    }
    return log;
  }

  /** Each entry is a note of its own, so that adding one does not store the others again. */
  addToLog(entry: LogEntry): void {
    this.set(LOG + this.#logged++, entry);
  }

  get<T>(name: string): T | undefined {
    return this.#values.get(name) as T | undefined;
  }

  set(name: string, value: Json): void {
    this.#values.set(name, value);
    this.#unsaved.add(name);
  }

  delete(name: string): void {
    this.#values.delete(name);
    this.#unsaved.add(name);
  }

  /** Forgets the remembered results that no effect or request has built on, so the next attempt can do better. */
  forgetUnpinned(): void {
    for (const [name, value] of this.#values)
      if (name.startsWith("result:") && !(value as { pinned: boolean }).pinned) this.delete(name);
  }

  /** Resolves once all notes so far are on disk, in one commit with `alongside`. */
  save(alongside: Statement[] = []): Promise<void> {
    const statements = [...this.#takeUnsaved(), ...alongside];
    if (statements.length > 0) this.#saving = this.#saving.then(() => this.#store.db.commit(statements));
    return this.#saving;
  }

  /** For the commit of the task's superstep. A task that waits for a person keeps what it remembered and logged. */
  discard(waiting: boolean): Statement[] {
    for (const name of waiting ? [OUTCOME, FAILURES] : this.#values.keys()) this.delete(name);
    return this.#takeUnsaved();
  }

  #takeUnsaved(): Statement[] {
    const statements = [...this.#unsaved].flatMap((name) => this.#statementsFor(name));
    this.#unsaved.clear();
    return statements;
  }

  #statementsFor(name: string): Statement[] {
    const value = this.#values.get(name);
    if (value === undefined) return this.#onDisk.delete(name) ? [deleteNote(this.#store.runId, this.#task, name)] : [];
    this.#onDisk.add(name);
    return saveNote(this.#store, { task: this.#task, name, value });
  }
}

/** The notes of a run's tasks, as read at the start of a superstep. */
export class Notebook {
  readonly #store: RunStore;
  readonly #tasks = new Map<string, TaskNotes>();

  private constructor(store: RunStore) {
    this.#store = store;
  }

  static async open(store: RunStore): Promise<Notebook> {
    const notebook = new Notebook(store);
    for (const { task, name, value } of await loadNotes(store)) notebook.of(task).restore(name, value);
    return notebook;
  }

  of(task: string): TaskNotes {
    const notes = this.#tasks.get(task) ?? new TaskNotes(this.#store, task);
    this.#tasks.set(task, notes);
    return notes;
  }
}
