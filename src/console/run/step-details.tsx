import type { ComponentChildren, VNode } from "preact";
import type { Step } from "../../runtime/reports/steps.js";
import type { RunView } from "../../runtime/reports/views.js";
import type { Json } from "../../workflow/json.js";
import { duration, Facts, Status, Time, tokens } from "../parts/format.js";
import { Turn } from "../parts/turn.js";
import { Fold, Value } from "../parts/value.js";
import type { Place } from "../route.js";
import { Resume } from "./resume.js";

interface DetailsProps extends Pick<Place, "go"> {
  run: RunView;
  step: Step;
  writing: string | undefined;
}

export function StepDetails({ run, step, writing, go }: DetailsProps): VNode {
  const { task, status, input, sent, outputs, writes, to, port, attempts, calls, usage, ms } = step;
  const facts = {
    Started: attempts[0] && <Time at={attempts[0].startedAt} />,
    [attempts[0] ? "Took" : "Waited"]: (attempts[0] || port || ms > 0) && duration(ms),
    Attempts: attempts.length,
    Tokens: calls[0] && tokens(usage),
    "Went to": to[0] && (port ? `${to.join(", ")} (${port})` : to.join(", ")),
  };
  const state = Object.entries(writes).map(([key, value]) => [key.replace(/^:/, ""), value]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <section class="panel details" aria-label="Step details" tabIndex={0}>
      <div class="title">
        <h2>{task}</h2>
        <Status of={status} />
        <Resume run={run} from={step.checkpoint} go={go} />
      </div>
      <Facts of={facts} />
      {status === "running" && writing && (
        <Part title="So far">
          <div class="text">{writing}</div>
        </Part>
      )}
      {attempts.some(({ error, paused }) => error || paused) && (
        <Part title="Attempts">
          <ol>
            {attempts.map(({ ms, error, paused }) => (
              <li>
                <span class={error && "alarm"}>{error ?? (paused ? "Paused for a person" : "Finished")}</span>{" "}
                <span class="faint">{duration(ms)}</span>
              </li>
            ))}
          </ol>
        </Part>
      )}
      <Values title="Input" of={[input]} />
      {calls[0] && (
        <Part title="Model calls">
          {calls.map((call) => (
            <ModelCall call={call} open={calls.length === 1} />
          ))}
        </Part>
      )}
      <Values title="Output" of={sent} />
      <Values title="Results of the run" of={outputs} />
      <Values title="State written" of={state[0] ? [Object.fromEntries(state)] : []} />
    </section>
  );
}

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="part">
      <h3>{title}</h3>
      <div>{children}</div>
    </div>
  );
}

function Values({ title, of }: { title: string; of: Json[] }): VNode | null {
  return of.length === 0 ? null : (
    <Part title={title}>
      <Value of={of.length === 1 ? (of[0] as Json) : of} />
    </Part>
  );
}

function ModelCall({ call, open }: { call: Step["calls"][number]; open: boolean }): VNode {
  const { agent, messages, tools, answer, usage, ms, error } = call;
  const figures = [usage?.model, usage && tokens(usage), duration(ms)].filter(Boolean).join(" · ");
  const fault = error ?? (answer?.finish === "complete" ? undefined : answer?.finish);
  const summary = (
    <>
      <b>{agent}</b> <span class="faint">{figures}</span> {fault && <span class="alarm">{fault}</span>}
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      {() => [
        tools[0] && <p class="faint">Tools on offer: {tools.join(", ")}</p>,
        messages.map((message) => <Turn of={message} />),
        answer && <Turn of={{ ...answer, role: "answer" }} />,
      ]}
    </Fold>
  );
}
