import { z } from "zod";
import { ApiError } from "../errors.js";
import { attachmentOf, type StoredFile } from "../files.js";
import { BOT_USER_ID, FROM_APP } from "../identity.js";
import { post } from "../posting.js";
import type { World } from "../world.js";
import { hasBot, type Method, method, requireScope, visibleChannel } from "./method.js";

const scope = "files:write";

export const fileMethods: Record<string, Method> = {
  "files.info": method({ tier: 4, args: z.object({ file: z.string() }) }, (world, args) => {
    const file = readableFile(world, args.file);
    const url_private_download = `${world.origin}/files/${file.id}`;
    return { file: { ...attachmentOf(file), user: file.user, url_private_download, ...file.claims } };
  }),

  "files.getUploadURLExternal": method(
    { tier: 4, scope, args: z.object({ filename: z.string().min(1), length: z.int().min(1) }) },
    ({ files, origin }, { filename, length }) => {
      const { id } = files.add({ name: filename, size: length, user: BOT_USER_ID });
      return { upload_url: `${origin}/upload/${id}`, file_id: id };
    },
  ),

  "files.completeUploadExternal": method(
    {
      tier: 4,
      scope,
      args: z.object({
        files: z.array(z.object({ id: z.string() })).min(1),
        channel_id: z.string(),
        thread_ts: z.string().optional(),
      }),
    },
    (world, args) => {
      const channel = visibleChannel(world, args.channel_id);
      if (!hasBot(channel)) throw new ApiError("not_in_channel");
      const files = args.files.map(({ id }) => {
        const file = world.files.get(id);
        if (file?.content === undefined || file.channel) throw new ApiError("file_not_found");
        return attachmentOf(world.files.save({ ...file, channel: channel.id }));
      });
      post(world, {
        ...FROM_APP,
        channel: channel.id,
        thread_ts: args.thread_ts,
        subtype: "file_share",
        text: "",
        files,
        previews: false,
      });
      return { files };
    },
  ),
};

/** The app sees a file only in a conversation that it is in. */
export function readableFile(world: World, id: string): StoredFile {
  requireScope(world, "files:read");
  const file = world.files.get(id);
  if (!file?.channel || !hasBot(world.workspace.channel(file.channel))) throw new ApiError("file_not_found");
  return file;
}

/** The second step of an upload. The address works once, for as many bytes as were announced. */
export function receiveUpload({ files }: World, id: string, bytes: Buffer): void {
  const file = files.get(id);
  if (!file || file.content !== undefined) throw new ApiError("invalid_url");
  if (bytes.length !== file.size) throw new ApiError("wrong_length");
  files.save({ ...file, content: bytes.toString("base64") });
}
