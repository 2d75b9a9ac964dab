import type { VNode } from "preact";
import type { z } from "zod";
import type { RunPage } from "../http/api/run-schemas.js";
import type { Catalogue } from "../http/console/protocol.js";
import { RUN_STATUSES } from "../store/run-status.js";
import { queryOf } from "../ui/address.js";
import { Field } from "../ui/field.js";
import { useAnswer, useTicks, useTitle } from "./hooks.js";
import { Pending, Status, Time } from "./parts/format.js";
import { type Columns, Table } from "./parts/table.js";
import { href, type Place } from "./route.js";

const REFRESH_EVERY = 5000;

type Page = z.output<typeof RunPage>;
type Row = Page["runs"][number];

const WHICH: Columns<Row> = {
  Run: ({ id, title }) => (
    <a href={href({ run: id })}>
      {title || "Untitled"} <code>{id}</code>
    </a>
  ),
  Status: ({ status }) => <Status of={status} />,
  Workflow: ({ workflow }) => workflow,
};

const ALL: Columns<Row> = {
  ...WHICH,
  Requester: ({ requester }) => requester,
  Tokens: ({ usage }) => (usage.inputTokens + usage.outputTokens).toLocaleString("en"),
  Started: ({ startedAt }) => <Time at={startedAt} relative />,
};

const STALLED: Columns<Row> = {
  ...WHICH,
  Why: ({ trouble }) => trouble?.message,
  "Waiting for": ({ trouble }) => trouble?.request && (trouble.waitingFor?.join(", ") ?? "Any member"),
  Since: ({ trouble }) => trouble && <Time at={trouble.since} relative />,
};

export function RunList({ workflows, route, go }: Place & Pick<Catalogue, "workflows">): VNode {
  const { view, workflow, status, cursor } = route;
  const stalled = view === "stalled" || undefined;
  const title = stalled ? "Stalled" : "Runs";
  const path = `../api/v1/runs?${queryOf({ workflow, status, cursor, stalled })}`;
  const { value: page, problem } = useAnswer<Page>(path, useTicks(REFRESH_EVERY));
  useTitle(title);

  const filter = (label: string, key: "workflow" | "status", values: readonly string[]): VNode => (
    <Field
      label={label}
      control={{ type: "select", placeholder: "All", choices: values.map((value) => ({ value, label: value })) }}
      values={[route[key] ?? ""]}
      onChange={([value]) => go({ view, workflow, status, [key]: value || undefined })}
    />
  );

  function open(event: SubmitEvent): void {
    event.preventDefault();
    go({ run: String(new FormData(event.target as HTMLFormElement).get("run")).trim() || undefined });
  }

  return (
    <div class="page">
      <header class="filters">
        <h1>{title}</h1>
        {filter(
          "Workflow",
          "workflow",
          workflows.map(({ name }) => name),
        )}
        {!stalled && filter("Status", "status", RUN_STATUSES)}
        <form class="field" onSubmit={open}>
          <label for="run-id">Open by id</label>
          <input id="run-id" name="run" autocomplete="off" />
        </form>
      </header>
      {!page && <Pending problem={problem} />}
      {page?.runs.length === 0 && (
        <p class="empty panel">
          {stalled ? "Nothing needs attention." : workflow || status ? "No run matches." : "There are no runs yet."}
        </p>
      )}
      {page?.runs[0] && (
        <Table label={title} columns={stalled ? STALLED : ALL} rows={page.runs} keyOf={({ id }) => id} />
      )}
      <nav class="pages" aria-label="Pages">
        {cursor && <a href={href({ ...route, cursor: undefined })}>First page</a>}
        {page?.next && <a href={href({ ...route, cursor: page.next })}>Next page</a>}
      </nav>
    </div>
  );
}
