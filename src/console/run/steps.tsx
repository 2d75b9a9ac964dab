import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { RunView } from "../../runtime/reports/views.js";
import { duration } from "../parts/format.js";
import { Picker } from "../parts/picker.js";
import type { Place } from "../route.js";
import type { Followed } from "./follow.js";
import { Graph } from "./graph.js";
import { StepDetails } from "./step-details.js";

/** Until a step is picked, the view follows the one that is at work. */
export function Steps({ run, steps, writing, route, go }: Followed & Place & { run: RunView }): VNode {
  const step =
    steps.find(({ task }) => task === route.step) ??
    steps.find(({ status }) => status === "running" || status === "stalled") ??
    steps.at(-1);
  const pick = (task: string): void => go({ run: run.id, step: task });
  // A model's every word draws this again, and neither the graph nor the list has changed then.
  const overview = useMemo(() => {
    const options = steps.map(({ task, status, ms }) => ({
      value: task,
      content: (
        <>
          <span class="dot" data-status={status} />
          <b>{task}</b> <span class="faint">{status === "done" ? duration(ms) : status}</span>
        </>
      ),
    }));
    return (
      <>
        <Graph workflow={run.workflow} steps={steps} chosen={step?.node} onPick={pick} />
        {step && <Picker label="Steps" options={options} value={step.task} onPick={pick} />}
      </>
    );
  }, [steps, step]);

  return (
    <div class="steps">
      {overview}
      {step && <StepDetails key={step.task} run={run} step={step} writing={writing.get(step.node)} go={go} />}
    </div>
  );
}
