import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Button } from "../../slack/elements.js";
import { plain, safeUrl } from "./rich-text.js";

/** Stays busy, and takes no second click, until `onPress` settles. */
export function BlockButton({ button, onPress }: { button: Button; onPress(): Promise<unknown> }): VNode {
  const [busy, setBusy] = useState(false);

  async function press(): Promise<void> {
    if (busy) return;
    const url = button.url && safeUrl(button.url);
    if (url) window.open(url, "_blank", "noreferrer");
    setBusy(true);
    await onPress();
    setBusy(false);
  }

  return (
    <button
      type="button"
      class={`button small ${button.style ?? ""}`}
      aria-label={button.accessibility_label}
      aria-disabled={busy}
      onClick={press}
    >
      {plain(button.text)}
    </button>
  );
}
