import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../../../ui/dialog.js";
import type { Block, InputBlock } from "../../slack/block-kit.js";
import type { Button } from "../../slack/elements.js";
import { BlockButton } from "./button.js";
import { plain, RichText, Text } from "./rich-text.js";

interface BlocksProps {
  blocks: Block[];
  onPress(button: { block_id?: string; action_id?: string }): Promise<unknown>;
  drawInput?(block: InputBlock): VNode;
}

interface Confirmation {
  question: NonNullable<Button["confirm"]>;
  answer(confirmed: boolean): void;
}

export function Blocks({ blocks, onPress, drawInput }: BlocksProps): VNode {
  const [confirmation, setConfirmation] = useState<Confirmation>();

  /** Uses the `onPress` of the render that was clicked, even if the blocks change while the question is open. */
  async function press({ block_id }: Block, { action_id, confirm: question }: Button): Promise<void> {
    const confirmed = !question || (await new Promise((answer) => setConfirmation({ question, answer })));
    setConfirmation(undefined);
    if (confirmed) await onPress({ block_id, action_id });
  }

  function draw(block: Block): ComponentChildren {
    const drawElement = (element: Button | { type: "image"; alt_text: string }): VNode =>
      element.type === "image" ? (
        <Picture alt={element.alt_text} />
      ) : (
        <BlockButton key={element.action_id} button={element} onPress={() => press(block, element)} />
      );
    switch (block.type) {
      case "header":
        return <h3>{plain(block.text)}</h3>;
      case "divider":
        return <hr />;
      case "rich_text":
        return <RichText parts={block.elements} />;
      case "markdown":
        return <div class="text">{block.text}</div>;
      case "image":
        return drawElement(block);
      case "actions":
        return block.elements.map(drawElement);
      case "context":
        return block.elements.map((one) => (one.type === "image" ? drawElement(one) : <Text of={one} />));
      case "input":
        return drawInput?.(block) ?? <Text of={block.label} />;
      case "section":
        return (
          <>
            <div class="section-body">
              {block.text && <Text of={block.text} />}
              {block.fields && (
                <div class="fields">
                  {block.fields.map((field) => (
                    <Text of={field} />
                  ))}
                </div>
              )}
            </div>
            {block.accessory && drawElement(block.accessory)}
          </>
        );
    }
  }

  return (
    <div class="blocks">
      {blocks.map((block) => (
        <div key={block.block_id} data-block={block.type}>
          {draw(block)}
        </div>
      ))}
      {confirmation && <ConfirmDialog {...confirmation} />}
    </div>
  );
}

function ConfirmDialog({ question, answer }: Confirmation): VNode {
  return (
    <Dialog
      title={plain(question.title)}
      submit={plain(question.confirm)}
      cancel={plain(question.deny)}
      danger={question.style === "danger"}
      onSubmit={() => answer(true)}
      onCancel={() => answer(false)}
    >
      <Text of={question.text} />
    </Dialog>
  );
}

/** The page fetches nothing from elsewhere, so a picture is shown as its description. */
function Picture({ alt }: { alt: string }): VNode {
  return <span class="picture">Image: {alt}</span>;
}
