import type { VNode } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { IconButton } from "../../../ui/icon.js";
import type { Conversation } from "../../protocol.js";
import { FilePicker } from "./attachments.js";
import { useSession } from "./session.js";
import { lastWord, type Suggestion, suggestionsFor } from "./suggestions.js";

interface ComposerProps {
  conversation: Conversation;
  thread?: string;
  label: string;
}

export function Composer({ conversation, thread, label }: ComposerProps): VNode {
  const { screen, act } = useSession();
  const [typed, setTyped] = useState("");
  const [file, setFile] = useState<File>();
  // The highlighted suggestion; none once Escape has closed the list.
  const [active, setActive] = useState<number | undefined>(0);
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  useEffect(() => {
    // Not while someone steps through the people with the arrow keys, or where it would raise a touch keyboard.
    const isWelcome = document.activeElement?.tagName !== "SELECT" && matchMedia("(hover: hover)").matches;
    if (isWelcome) box.current?.focus();
  }, []);
  if (conversation.is_archived) return <p class="empty">This channel is archived.</p>;

  const suggestions = active === undefined ? [] : suggestionsFor(typed, screen, thread !== undefined);
  const highlighted = suggestions[active ?? 0];

  function type(text: string): void {
    setTyped(text);
    setActive(0);
  }

  function complete({ word }: Suggestion): void {
    type(`${typed.slice(0, -lastWord(typed).length)}${word} `);
    box.current?.focus();
  }

  async function send(): Promise<void> {
    const text = typed.trim();
    if (text === "" && !file) return;
    type("");
    setFile(undefined);
    const channel = conversation.id;
    const sending = file
      ? act({ type: "share", channel, text, name: file.name }, file)
      : act({ type: "send", channel, thread, text });
    if (!(await sending)) setTyped((since) => since || text);
  }

  function attach(picked?: File): void {
    setFile(picked);
    box.current?.focus();
  }

  function commandFor({ key, shiftKey, isComposing }: KeyboardEvent): (() => unknown) | undefined {
    if (shiftKey || isComposing) return undefined;
    if (key === "Enter" && (!highlighted || highlighted.word === lastWord(typed))) return send;
    if (!highlighted) return undefined;
    const move = (by: number): void => setActive(((active ?? 0) + by + suggestions.length) % suggestions.length);
    if (key === "Enter" || key === "Tab") return () => complete(highlighted);
    if (key === "ArrowDown" || key === "ArrowUp") return () => move(key === "ArrowDown" ? 1 : -1);
    return key === "Escape" ? () => setActive(undefined) : undefined;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const command = commandFor(event);
    if (command) event.preventDefault();
    command?.();
  }

  return (
    <div class="composer">
      <div id={listId} class="suggestions" role="listbox" aria-label="Suggestions" hidden={!highlighted}>
        {suggestions.map((suggestion, index) => (
          <button
            type="button"
            role="option"
            id={`${listId}-${index}`}
            tabIndex={-1}
            aria-selected={suggestion === highlighted}
            onClick={() => complete(suggestion)}
          >
            <strong>{suggestion.word}</strong> {suggestion.usage} <small>{suggestion.detail}</small>
          </button>
        ))}
      </div>
      <textarea
        ref={box}
        rows={1}
        value={typed}
        aria-label={label}
        placeholder={thread ? "Reply…" : `${label}, or type / for commands`}
        aria-autocomplete="list"
        aria-controls={listId}
        aria-activedescendant={highlighted && `${listId}-${active}`}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {conversation.type === "im" && !thread && <FilePicker file={file} onPick={attach} />}
      <IconButton icon="send" label="Send" onClick={send} />
    </div>
  );
}
