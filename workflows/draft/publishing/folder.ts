import { link, mkdir, open, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { executor, StepError } from "countersign";
import { review } from "../review.js";
import { pathInFolder } from "./destinations.js";

export const toFolder = executor({
  id: "save",
  input: review.approved,
  async run({ request: { subject: draft } }, ctx): Promise<null> {
    if (!draft.folder) return null;
    const path = pathInFolder(draft, draft.folder);
    if (ctx.rehearsal) ctx.tell("This is a rehearsal, so nothing was saved to the folder.");
    // Saving recognises its own file, so doing it again is the look-up.
    else await ctx.once("file", () => save(path, draft.text), { lookup: () => undefined });
    return null;
  },
});

/** The file appears whole or not at all. Unlike a rename, a link never replaces what is there. */
async function save(path: string, text: string): Promise<void> {
  const bytes = Buffer.from(text);
  const partial = join(dirname(path), `.${basename(path)}.partial`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await rm(partial, { force: true });
    await writeFile(partial, bytes, { flag: "wx", flush: true });
    await link(partial, path)
      .catch(async (error) => {
        if (error.code !== "EEXIST" || !bytes.equals(await readFile(path))) throw error;
      })
      .finally(() => rm(partial));
    await flush(dirname(path));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const message = `${path} cannot be saved (${code}). Mend the folder, or move away what is in the way, and the run goes on.`;
    throw new StepError("folder", message, { transient: true, cause });
  }
}

/** So that the new name outlives a power cut. Windows cannot flush a folder. */
async function flush(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
