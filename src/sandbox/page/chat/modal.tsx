import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../../../ui/dialog.js";
import type { Deed, Verdict } from "../../protocol.js";
import type { InputBlock } from "../../slack/block-kit.js";
import { initialValues } from "../../slack/initial-values.js";
import type { View } from "../../slack/types.js";
import { Blocks } from "../blocks/blocks.js";
import { BlockField } from "../blocks/field.js";
import { plain } from "../blocks/rich-text.js";
import { sendAction } from "./server.js";
import { useSession } from "./session.js";
import { titleOf } from "./sidebar.js";

export function Modal({ view }: { view: View }): VNode | null {
  const { user, users, conversations } = useSession().screen;
  const [entered, setEntered] = useState(new Map<string, string[]>());
  const [verdict, setVerdict] = useState<Verdict>({});
  const [busy, setBusy] = useState(false);
  if (view.type !== "modal") return null;

  // As in Slack, an update keeps what was entered in an input whose ids stay the same.
  const keyOf = ({ block_id, element }: InputBlock): string => `${block_id} ${element.action_id}`;
  const valuesOf = (input: InputBlock): string[] => entered.get(keyOf(input)) ?? initialValues(input.element);
  const inputs = view.blocks.filter((block) => block.type === "input");
  const faultyInputs = Object.keys(verdict.fields ?? {}).length > 0;
  const errors = new Map(Object.entries((faultyInputs ? verdict.fields : view.errors) ?? {}));
  const offers = {
    users: users.filter(({ deleted }) => !deleted).map(({ id, real_name }) => ({ value: id, label: real_name })),
    conversations: conversations.map((one) => ({ value: one.id, label: titleOf(one) })),
  };

  async function act(deed: Deed): Promise<void> {
    setBusy(true);
    setVerdict(await sendAction({ user, deed }));
    setBusy(false);
  }

  const drawInput = (input: InputBlock): VNode => (
    <BlockField
      block={input}
      values={valuesOf(input)}
      error={errors.get(input.block_id ?? "")}
      offers={offers}
      onChange={(values) => setEntered((before) => new Map(before).set(keyOf(input), values))}
    />
  );

  return (
    <Dialog
      title={plain(view.title)}
      submit={view.submit && plain(view.submit)}
      cancel={view.close ? plain(view.close) : "Cancel"}
      busy={busy}
      onSubmit={() =>
        act({ type: "submit", answers: Object.fromEntries(inputs.map((one) => [one.block_id, valuesOf(one)])) })
      }
      onCancel={() => act({ type: "closeModal" })}
    >
      {verdict.problem && !faultyInputs && <p role="alert">{verdict.problem}</p>}
      <Blocks
        blocks={view.blocks}
        drawInput={drawInput}
        onPress={(button) => act({ type: "click", on: { view: view.id }, blocks: view.blocks, button })}
      />
    </Dialog>
  );
}
