import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

interface PickerProps {
  label: string;
  options: { value: string; content: ComponentChildren }[];
  value: string | undefined;
  onPick(value: string): void;
}

/** A list with one chosen entry. However long, it is one stop for Tab, and the arrow keys move within it. */
export function Picker({ label, options, value, onPick }: PickerProps): VNode {
  const list = useRef<HTMLDivElement>(null);
  const index = options.findIndex((option) => option.value === value);
  useEffect(() => {
    const [box, chosen] = [list.current, list.current?.children[index]];
    if (!box || !(chosen instanceof HTMLElement)) return;
    if (box.contains(document.activeElement)) chosen.focus({ preventScroll: true });
    // Only the list scrolls: on a narrow screen, scrollIntoView would move the whole page.
    const lowest = chosen.offsetTop + chosen.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(chosen.offsetTop, Math.max(box.scrollTop, lowest));
  }, [index]);

  function move(event: KeyboardEvent): void {
    const last = options.length - 1;
    const to = {
      ArrowUp: index - 1,
      ArrowDown: index + 1,
      PageUp: index - 10,
      PageDown: index + 10,
      Home: 0,
      End: last,
    }[event.key];
    const option = to !== undefined && options[Math.max(0, Math.min(last, to))];
    if (!option) return;
    event.preventDefault();
    onPick(option.value);
  }

  return (
    <div ref={list} class="picker" role="listbox" aria-label={label} onKeyDown={move}>
      {options.map((option, at) => (
        <button
          key={option.value}
          type="button"
          role="option"
          aria-selected={at === index}
          tabIndex={at === Math.max(index, 0) ? 0 : -1}
          onClick={() => onPick(option.value)}
        >
          {option.content}
        </button>
      ))}
    </div>
  );
}
