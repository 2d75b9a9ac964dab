import type { VNode } from "preact";
import type { ModelExchange } from "../../workflow/context.js";
import { Text } from "./value.js";

/** One turn of a conversation with a model. */
export function Turn({ of: { role, content, toolCalls = [] } }: { of: ModelExchange["messages"][number] }): VNode {
  return (
    <div class="turn" data-role={role}>
      <span class="role">{role}</span>
      <div>
        {content && <Text of={content} />}
        {toolCalls.map((call) => (
          <code class="tool-call">
            <b>{call.name}</b>({call.arguments})
          </code>
        ))}
      </div>
    </div>
  );
}
