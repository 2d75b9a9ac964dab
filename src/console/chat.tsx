import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Message } from "../agent/messages.js";
import type { Catalogue, ChatEvent } from "../http/console/protocol.js";
import { Field } from "../ui/field.js";
import { useAction, useTitle } from "./hooks.js";
import { Problem, tokens } from "./parts/format.js";
import { Picker } from "./parts/picker.js";
import { Turn } from "./parts/turn.js";
import type { Place } from "./route.js";
import { listen, workflowPath } from "./server.js";

export function Agents({ workflows, route, go }: Place & Pick<Catalogue, "workflows">): VNode {
  const agents = workflows.flatMap(({ name: workflow, agents }) =>
    agents.map((agent) => ({ ...agent, workflow, value: `${workflow}/${agent.name}` })),
  );
  const chosen = agents.find(({ value }) => value === route.agent) ?? agents[0];
  const options = agents.map(({ value, name, workflow }) => ({
    value,
    content: (
      <>
        <b>{name}</b> <span class="faint">{workflow}</span>
      </>
    ),
  }));
  useTitle("Agents");
  return (
    <div class="page">
      <h1>Agents</h1>
      {chosen ? (
        <div class="split">
          <Picker
            label="Agents"
            options={options}
            value={chosen.value}
            onPick={(agent) => go({ view: "agents", agent })}
          />
          <Chat key={chosen.value} {...chosen} />
        </div>
      ) : (
        <p class="empty panel">
          No agent is registered. List some in a workflow's <code>agents</code>.
        </p>
      )}
    </div>
  );
}

function Chat({ workflow, name, description }: { workflow: string; name: string; description?: string }): VNode {
  const [last, setLast] = useState<ChatEvent & { type: "result" }>();
  const [[typed = ""], setTyped] = useState<string[]>([]);
  const [turn, setTurn] = useState<{ asked: string; answer: string }>();
  const [declined, setDeclined] = useState<string[]>([]);
  const { busy, problem, perform } = useAction();
  const left = useMemo(() => new AbortController(), []);
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => () => left.abort(), []);
  useEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [last, turn]);

  async function converse(asked: string): Promise<void> {
    const messages: Message[] = [...(last?.session ?? []), { role: "user", content: asked }];
    let [answer, failure]: [string, string | undefined] = ["", "The answer broke off."];
    setTyped([]);
    setDeclined([]);
    setTurn({ asked, answer });
    try {
      await listen<ChatEvent>(
        `${workflowPath(workflow)}/chat`,
        { body: { agent: name, messages }, signal: left.signal },
        (event) => {
          if (event.type === "declined") setDeclined((titles) => [...titles, event.title]);
          if (event.type === "failed") failure = event.problem;
          if (event.type === "result") {
            failure = undefined;
            setLast(event);
          }
          answer = event.type === "text" ? answer + event.text : "";
          setTurn(failure ? { asked, answer } : undefined);
        },
      );
      if (failure) throw new Error(failure);
    } catch (error) {
      setTurn(undefined);
      setTyped([asked]);
      throw error;
    }
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (typed.trim()) void perform(() => converse(typed));
  }

  const sendOnEnter = (event: KeyboardEvent): unknown =>
    event.target instanceof HTMLTextAreaElement &&
    event.key === "Enter" &&
    !event.shiftKey &&
    !event.isComposing &&
    submit(event);

  return (
    <form class="panel form chat" noValidate onSubmit={submit} onKeyDown={sendOnEnter}>
      <h2>{name}</h2>
      <p class="faint">{description} Nothing here is stored, and no tool that needs approval runs.</p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do */}
      <div ref={log} role="log" aria-label="Conversation" aria-busy={busy} tabIndex={0}>
        {last?.session.map((message) => (
          <Turn of={message} />
        ))}
        {turn && <Turn of={{ role: "user", content: turn.asked }} />}
        {turn && <Turn of={{ role: "assistant", content: turn.answer || "…" }} />}
      </div>
      {declined.map((title) => (
        <p class="notice" data-status="waiting" role="status">
          Not run, because it needs approval in Slack: {title}
        </p>
      ))}
      <Problem text={problem} />
      <Field label="Message" control={{ type: "textarea" }} values={[typed]} onChange={setTyped} />
      <footer>
        <button type="submit" class="button primary" aria-disabled={busy}>
          Send
        </button>
        <button type="button" class="button" disabled={busy} onClick={() => setLast(undefined)}>
          Start over
        </button>
        {last && <p class="faint">Last turn's tokens: {tokens(last.usage)}</p>}
      </footer>
    </form>
  );
}
