import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Catalogue, Started } from "../http/console/protocol.js";
import { type Control, Field } from "../ui/field.js";
import type { Form, Field as FormField } from "../workflow/form.js";
import { useAction, useTitle } from "./hooks.js";
import { Problem } from "./parts/format.js";
import { Picker } from "./parts/picker.js";
import type { Place } from "./route.js";
import { ask, workflowPath } from "./server.js";

const LONGEST_LINE = 300;

export function Start({ workflows, route, go }: Place & Pick<Catalogue, "workflows">): VNode {
  const chosen = workflows.find(({ name }) => name === route.workflow) ?? workflows[0];
  useTitle("Start a run");
  return (
    <div class="page">
      <h1>Start a run</h1>
      {chosen ? (
        <div class="split">
          <Picker
            label="Workflows"
            options={workflows.map(({ name }) => ({ value: name, content: <b>{name}</b> }))}
            value={chosen.name}
            onPick={(workflow) => go({ view: "start", workflow })}
          />
          <StartForm key={chosen.name} {...chosen} onStarted={(run) => go({ run })} />
        </div>
      ) : (
        <p class="empty panel">No workflow is switched on.</p>
      )}
    </div>
  );
}

function StartForm({ name, form, onStarted }: { name: string; form: Form; onStarted(id: string): void }): VNode {
  const [values, setValues] = useState<Record<string, string[]>>({});
  const [refused, setRefused] = useState<Exclude<Started, { id: string }>>();
  const { busy, problem, perform } = useAction();
  // Sending the same form again, after an answer was lost, starts no second run.
  const key = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join("-"), [values]);

  async function start(): Promise<void> {
    const entries = Object.fromEntries(Object.entries(values).filter(([, each]) => each.join("").trim()));
    const answer = await ask<Started>(`${workflowPath(name)}/runs`, {
      body: { entries },
      headers: { "idempotency-key": key },
    });
    if ("id" in answer) onStarted(answer.id);
    else setRefused(answer);
  }

  function submit(event: Event): void {
    event.preventDefault();
    void perform(start);
  }

  return (
    <form class="panel form" noValidate onSubmit={submit}>
      <h2>{name}</h2>
      {form.fields.map((field) => (
        <Field
          label={field.label}
          control={controlOf(field)}
          optional={!field.required}
          hint={field.hint}
          error={refused?.field === field.name ? refused.problem : undefined}
          values={(Object.hasOwn(values, field.name) && values[field.name]) || []}
          onChange={(typed) => setValues({ ...values, [field.name]: typed })}
        />
      ))}
      <Problem text={problem} />
      <footer>
        <button type="submit" class="button primary" aria-disabled={busy}>
          Start run
        </button>
        <p class="faint">Its reviews are posted in Slack, and decided there.</p>
      </footer>
    </form>
  );
}

function controlOf({ kind, options, maxLength = Number.POSITIVE_INFINITY, initial }: FormField): Control {
  const choices = (kind === "boolean" ? ["yes", "no"] : options.map(String)).map((value) => ({ value, label: value }));
  const placeholder = initial === undefined ? undefined : `Default: ${JSON.stringify(initial)}`;
  switch (kind) {
    case "text":
      return { type: maxLength > LONGEST_LINE ? "textarea" : "text", placeholder };
    case "lines":
    case "json":
      return { type: "textarea", placeholder: placeholder ?? (kind === "json" ? "JSON" : "One on each line") };
    case "number":
    case "integer":
      return { type: "decimal", placeholder };
    case "date":
      return { type: "date" };
    case "boolean":
    case "choice":
      return { type: "select", choices, placeholder };
    case "choices":
      return { type: "checkbox", choices };
  }
}
