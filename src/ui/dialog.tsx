import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./icon.js";

interface DialogProps {
  title: string;
  cancel: string;
  /** The submit button's label, if there is one. */
  submit?: string;
  danger?: boolean;
  busy?: boolean;
  onSubmit(): void;
  onCancel(): void;
  children: ComponentChildren;
}

/** A modal form, open for as long as it is rendered. The browser keeps the focus inside it. */
export function Dialog({ title, cancel, submit, danger, busy, onSubmit, onCancel, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input, textarea, select, [type=submit]")?.focus();
    return () => element?.close();
  }, []);

  const instead = (handle: () => void) => (event: Event) => {
    event.preventDefault();
    // A confirmation can sit inside a modal, which must not be submitted with it.
    event.stopPropagation();
    handle();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={instead(onCancel)}>
      <form noValidate onSubmit={instead(onSubmit)}>
        <header>
          <h2 id={titleId}>{title}</h2>
          <IconButton icon="close" label="Close dialog" onClick={onCancel} />
        </header>
        <div class="dialog-body">{children}</div>
        <footer>
          <button type="button" class="button" onClick={onCancel}>
            {cancel}
          </button>
          {submit && (
            <button type="submit" class={danger ? "button danger" : "button primary"} disabled={busy}>
              {submit}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
