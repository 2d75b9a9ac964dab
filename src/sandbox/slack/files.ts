import { randomUUID } from "node:crypto";
import { extname } from "node:path";
import type { Storage, Table } from "./storage.js";
import type { Attachment } from "./types.js";

const MIME_TYPES: Record<string, string> = { ".csv": "text/csv", ".txt": "text/plain", ".html": "text/html" };

export interface StoredFile extends Attachment {
  user: string;
  /** Where it has been shared. */
  channel?: string;
  /** In base64. Absent until it has been uploaded. */
  content?: string;
  /** What `files.info` says instead of the truth, as for a file that another service keeps. */
  claims?: Record<string, unknown>;
}

export class Files {
  readonly #files: Table<StoredFile>;

  constructor(storage: Storage) {
    this.#files = storage.table("files");
  }

  add(file: Omit<StoredFile, "id" | "mimetype">): StoredFile {
    const id = `F${randomUUID().replaceAll("-", "").toUpperCase()}`;
    return this.save({ ...file, id, mimetype: MIME_TYPES[extname(file.name)] ?? "application/octet-stream" });
  }

  save(file: StoredFile): StoredFile {
    return this.#files.set(file.id, file);
  }

  get(id: string): StoredFile | undefined {
    return this.#files.get(id);
  }

  bytesOf(id: string): Buffer {
    return Buffer.from(this.get(id)?.content ?? "", "base64");
  }
}

export function attachmentOf({ id, name, mimetype, size }: StoredFile): Attachment {
  return { id, name, mimetype, size };
}
