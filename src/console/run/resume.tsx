import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunView } from "../../runtime/reports/views.js";
import { hasEnded } from "../../store/run-status.js";
import { Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/field.js";
import { useAction } from "../hooks.js";
import { Problem } from "../parts/format.js";
import type { Place } from "../route.js";
import { ask, Refusal, runPath } from "../server.js";

interface ResumeProps extends Pick<Place, "go"> {
  run: RunView;
  from: number;
}

export function Resume(props: ResumeProps): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="button small" onClick={() => setOpen(true)}>
        Resume from here
      </button>
      {open && <Confirmation {...props} onCancel={() => setOpen(false)} />}
    </>
  );
}

/** The server says which effects would repeat. That takes a tick, so a second press of Enter cannot confirm it. */
function Confirmation({ run, from, go, onCancel }: ResumeProps & { onCancel(): void }): VNode {
  const [repeats, setRepeats] = useState<string>();
  const [ticked, setTicked] = useState<string[]>([]);
  const { busy, problem, perform } = useAction();

  async function resume(): Promise<void> {
    try {
      const body = { from, repeatEffects: ticked.length > 0 };
      go({ run: (await ask<RunView>(`${runPath(run.id)}/resume`, { body })).id });
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "would-repeat")) throw error;
      setRepeats(error.message);
    }
  }

  return (
    <Dialog
      title={`Resume from checkpoint ${from}?`}
      cancel="Not now"
      submit="Resume"
      danger={repeats !== undefined}
      busy={busy}
      onSubmit={() => perform(resume)}
      onCancel={onCancel}
    >
      <p>
        A new run starts from there{hasEnded(run.status) ? "" : ", and this one is cancelled"}. It inherits no approval:
        if one came earlier, it starts where that was asked for.
      </p>
      <Problem text={problem ?? repeats} />
      {repeats && (
        <Field
          label="Effects"
          control={{ type: "checkbox", choices: [{ value: "repeat", label: "Let them happen again" }] }}
          values={ticked}
          onChange={setTicked}
        />
      )}
    </Dialog>
  );
}
