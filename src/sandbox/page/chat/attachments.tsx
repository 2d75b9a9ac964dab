import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { Icon, IconButton } from "../../../ui/icon.js";
import type { Attachment } from "../../slack/types.js";

export function SharedFile({ file: { id, name, size } }: { file: Attachment }): VNode {
  return (
    <a class="file" href={`sandbox/files/${id}`} download={name}>
      <Icon name="clip" /> <strong>{name}</strong> <small>{Math.ceil(size / 1000).toLocaleString()} kB</small>
    </a>
  );
}

/** The composer's paper clip, or the file that is about to be sent. */
export function FilePicker({ file, onPick }: { file?: File; onPick(file?: File): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  if (file) {
    return (
      <span class="file">
        <strong>{file.name}</strong>
        <IconButton icon="close" label="Remove the file" onClick={() => onPick()} />
      </span>
    );
  }
  return (
    <>
      <input ref={input} type="file" hidden onChange={(event) => onPick(event.currentTarget.files?.[0])} />
      <IconButton icon="clip" label="Attach a file" onClick={() => input.current?.click()} />
    </>
  );
}
