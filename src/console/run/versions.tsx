import { diffWordsWithSpace } from "diff";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Version } from "../../http/console/protocol.js";
import { Field } from "../../ui/field.js";
import type { View } from "../../workflow/request.js";
import { useAnswer } from "../hooks.js";
import { CardLink, Facts, Pending, Status, Time } from "../parts/format.js";
import { Picker } from "../parts/picker.js";
import type { Place } from "../route.js";
import { runPath } from "../server.js";

/** Comparing takes words × edits steps at worst. */
const MOST_EDITS = 2000;

export function Versions({ run, versions, route, go }: Place & { run: string; versions: Version[] }): VNode {
  const chosen = versions.find(({ ordinal }) => String(ordinal) === route.version) ?? versions.at(-1);
  if (!chosen) return <p class="empty panel">This run has put nothing before people.</p>;
  const hasSeveralCards = versions.some(({ card }) => card !== chosen.card);
  const options = versions.map(({ ordinal, version, task, status }) => ({
    value: String(ordinal),
    content: (
      <>
        <b>
          {hasSeveralCards ? `${task}, version` : "Version"} {version}
        </b>{" "}
        <Status of={status} />
      </>
    ),
  }));
  const earlier = versions.filter(({ card, ordinal }) => card === chosen.card && ordinal < chosen.ordinal);
  return (
    <div class="split">
      <Picker
        label="Versions"
        options={options}
        value={String(chosen.ordinal)}
        onPick={(version) => go({ ...route, version })}
      />
      <Comparison key={chosen.ordinal} run={run} chosen={chosen} earlier={earlier} />
    </div>
  );
}

function Comparison({ run, chosen, earlier }: { run: string; chosen: Version; earlier: Version[] }): VNode {
  const { ordinal, version, status, openedAt, approvedBy, answer, digest, url } = chosen;
  const [[base], setBase] = useState<string[]>([String(earlier.at(-1)?.ordinal ?? "")]);
  const path = `${runPath(run, "console")}/versions`;
  const [before, after] = [useAnswer<View>(base && `${path}/${base}`), useAnswer<View>(`${path}/${ordinal}`)];
  const choices = earlier.map((each) => ({ value: String(each.ordinal), label: `Version ${each.version}` }));
  const asked = earlier.at(-1)?.answer;
  const old = base ? before.value : after.value;

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <section class="panel details" aria-label="Version details" tabIndex={0}>
      <div class="title">
        <h2>Version {version}</h2>
        <Status of={status} />
        {choices[0] && (
          <Field
            label="Compare with"
            control={{ type: "select", choices, placeholder: "Nothing" }}
            values={[base ?? ""]}
            onChange={setBase}
          />
        )}
      </div>
      <Facts
        of={{
          Opened: <Time at={openedAt} />,
          "Approved by": approvedBy.join(", "),
          Digest: <code title={digest}>{digest.slice(0, 12)}</code>,
          Slack: url && <CardLink url={url} />,
        }}
      />
      <Feedback lead="Asked for by" answer={asked} />
      {old && after.value ? (
        <Changes before={textOf(old)} after={textOf(after.value)} />
      ) : (
        <Pending problem={after.problem ?? before.problem} />
      )}
      <Feedback lead="Answered by" answer={answer} />
    </section>
  );
}

function Feedback({ lead, answer }: { lead: string; answer: Version["answer"] }): VNode | null {
  return answer?.feedback ? (
    <p class="notice text">
      <b>
        {lead} {answer.by}:
      </b>{" "}
      {answer.feedback}
    </p>
  ) : null;
}

/** All that the card showed, so that a changed amount or destination is a difference too. */
function textOf({ title, fields = [], destination, body }: View): string {
  const facts = fields.map(({ label, value }) => `${label}: ${value}`);
  return [title, ...facts, ...(destination ? [`Destination: ${destination}`] : []), "", body].join("\n");
}

function Changes({ before, after }: { before: string; after: string }): VNode {
  const parts = useMemo(() => compare(before, after), [before, after]);
  const words = (kind: "added" | "removed"): number =>
    parts.reduce((sum, part) => sum + ((part[kind] && part.value.match(/\S+/g)?.length) || 0), 0);
  return (
    <>
      {before !== after && (
        <p class="faint">
          Words added: {words("added")}. Words removed: {words("removed")}.
        </p>
      )}
      <div class="text changes">
        {parts.map(({ value, added, removed }) => (added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value))}
      </div>
    </>
  );
}

function compare(before: string, after: string): { value: string; added?: boolean; removed?: boolean }[] {
  const rewritten = [{ value: before, removed: true }, { value: "\n\n" }, { value: after, added: true }];
  return diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? rewritten;
}
