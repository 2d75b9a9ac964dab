import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Json } from "../../workflow/json.js";

const OPEN_LEVELS = 3;
const ITEMS_AT_ONCE = 50;
const CHARACTERS_AT_ONCE = 4000;

/** JSON to read: texts keep their line breaks, and what is deep or long is drawn only when asked for. */
export function Value({ of, level = 0 }: { of: Json; level?: number }): VNode {
  if (typeof of === "string" && of) return <Text of={of} />;
  const entries = of instanceof Object ? Object.entries(of) : [];
  if (entries.length === 0) return <code class="literal">{JSON.stringify(of)}</code>;
  const members = (): VNode => (
    <Some of={entries} atOnce={ITEMS_AT_ONCE}>
      {(shown) => (
        <dl class="members">
          {shown.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>
                <Value of={value} level={level + 1} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Some>
  );
  return level < OPEN_LEVELS ? members() : <Fold summary={`${entries.length} inside`}>{members}</Fold>;
}

export function Text({ of }: { of: string }): VNode {
  const [whole, setWhole] = useState(false);
  const cut = !whole && of.length > CHARACTERS_AT_ONCE;
  return (
    <div class="text">
      {cut ? `${of.slice(0, CHARACTERS_AT_ONCE)}… ` : of}
      {cut && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {of.length.toLocaleString("en")} characters
        </button>
      )}
    </div>
  );
}

/** The first of many items, and a button for more. */
export function Some<T>({ of, atOnce, children }: { of: T[]; atOnce: number; children(shown: T[]): VNode }): VNode {
  const [count, setCount] = useState(atOnce);
  return (
    <>
      {children(of.slice(0, count))}
      {of.length > count && (
        <button type="button" class="link more" onClick={() => setCount(count * 2)}>
          Show more of {of.length.toLocaleString("en")}
        </button>
      )}
    </>
  );
}

export function Fold(props: { summary: ComponentChildren; open?: boolean; children(): ComponentChildren }): VNode {
  const [open, setOpen] = useState(props.open);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && props.children()}
    </details>
  );
}
