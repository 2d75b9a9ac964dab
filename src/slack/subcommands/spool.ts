import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";

const CHUNK = 64 * 1024;

/** Bytes kept on disk, to be read any number of times. The file has no name, so not even a crash leaves it behind. */
export class Spool {
  readonly #file: FileHandle;

  static async of(bytes: AsyncIterable<Uint8Array>): Promise<Spool> {
    const path = join(tmpdir(), `countersign-${randomUUID()}`);
    const file = await open(path, "wx+", 0o600);
    try {
      await unlink(path);
      await writeFile(file, bytes);
      return new Spool(file);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  /** The handle's own streams would close it when a reader stops early. */
  readonly open = (): Readable => Readable.from(this.#chunks(), { objectMode: false });

  close(): Promise<void> {
    return this.#file.close();
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await this.#file.read(Buffer.alloc(CHUNK), 0, CHUNK, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
}
