import type { VNode } from "preact";
import type { CheckpointSummary, RunView } from "../../runtime/reports/views.js";
import { useAnswer } from "../hooks.js";
import { Pending, Time } from "../parts/format.js";
import { type Columns, Table } from "../parts/table.js";
import { Some } from "../parts/value.js";
import { href, type Place } from "../route.js";
import { runPath } from "../server.js";
import { Resume } from "./resume.js";

const ROWS_AT_ONCE = 100;
const TASKS_AT_ONCE = 8;

export function Checkpoints({ run, newest, go }: { run: RunView; newest: number } & Pick<Place, "go">): VNode {
  const { value, problem } = useAnswer<{ checkpoints: CheckpointSummary[] }>(`${runPath(run.id)}/checkpoints`, newest);
  if (!value) return <Pending problem={problem} />;

  const links = (tasks: string[]): VNode => (
    <Some of={tasks} atOnce={TASKS_AT_ONCE}>
      {(shown) => (
        <span class="tasks">
          {shown.map((step) => (
            <a href={href({ run: run.id, step })}>{step}</a>
          ))}
        </span>
      )}
    </Some>
  );
  const columns: Columns<CheckpointSummary> = {
    Checkpoint: ({ step }) => step,
    Saved: ({ at }) => <Time at={at} />,
    "Ready to run": ({ ready }) => ready[0] && links(ready),
    "Waiting for a person": ({ waiting }) => waiting[0] && links(waiting),
    Action: ({ step, ready, waiting }) => (ready[0] || waiting[0]) && <Resume run={run} from={step} go={go} />,
  };
  return (
    <Some of={value.checkpoints.toReversed()} atOnce={ROWS_AT_ONCE}>
      {(rows) => <Table label="Checkpoints" columns={columns} rows={rows} keyOf={({ step }) => step} />}
    </Some>
  );
}
