import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Version } from "../../http/console/protocol.js";
import type { RunView } from "../../runtime/reports/views.js";
import { hasEnded, RESTORED } from "../../store/run-status.js";
import { Dialog } from "../../ui/dialog.js";
import { useAction } from "../hooks.js";
import { CardLink, duration, Facts, Problem, Status, Time, tokens } from "../parts/format.js";
import { Some } from "../parts/value.js";
import { href } from "../route.js";
import { ask, runPath } from "../server.js";

const REQUESTS_AT_ONCE = 3;

/** What the run is, what it waits for, and what can be done about it from here. */
export function Heading({ run, versions }: { run: RunView; versions: Version[] }): VNode {
  const { id, title, status, workflow, requester, startedAt, since, parent, usage, stall, retryAt, requests } = run;
  const isHeld = stall?.cause === RESTORED;
  const [confirming, setConfirming] = useState(false);
  const { busy, problem, perform } = useAction();
  const post = (deed: "retry" | "cancel"): Promise<void> => perform(() => ask(`${runPath(id)}/${deed}`, { body: {} }));
  const urls = new Map(versions.map(({ ordinal, url }) => [`${id}.${ordinal}`, url]));
  const facts = {
    Run: <code>{id}</code>,
    Workflow: <a href={href({ workflow })}>{workflow}</a>,
    Requester: requester,
    Started: <Time at={startedAt} />,
    Took: hasEnded(status) && duration(Date.parse(since) - Date.parse(startedAt)),
    Tokens: usage.inputTokens + usage.outputTokens > 0 && tokens(usage),
    Cost: usage.cost > 0 && usage.cost.toPrecision(3),
    "Resumed from": parent && <a href={href({ run: parent })}>{parent}</a>,
  };

  return (
    <header class="heading">
      <div class="title">
        <h1>{title || "Untitled"}</h1>
        <span role="status">
          <Status of={status} />
        </span>
        {status === "stalled" && !stall?.effect && !isHeld && (
          <button type="button" class="button small primary" aria-disabled={busy} onClick={() => post("retry")}>
            Retry
          </button>
        )}
        {!hasEnded(status) && !isHeld && (
          <button type="button" class="button small" onClick={() => setConfirming(true)}>
            Cancel run
          </button>
        )}
      </div>
      <Facts of={facts} />
      <Problem text={problem} />
      {stall && (
        <p class="notice" data-status="stalled">
          {stall.message} {retryAt && ["It tries again at ", <Time at={retryAt} />, "."]}
          {(isHeld || stall.effect) && [
            "To do either: ",
            <code>/countersign show {id}</code>,
            " in Slack, or the command line.",
          ]}
        </p>
      )}
      <Some of={requests} atOnce={REQUESTS_AT_ONCE}>
        {(shown) => (
          <>
            {shown.map((request) => (
              <p key={request.id} class="notice" data-status="waiting">
                Version {request.version} of <b>{request.view.title}</b> waits in Slack for{" "}
                {request.approvers?.join(", ") ?? "any member"}. <CardLink url={urls.get(request.id)} />
              </p>
            ))}
          </>
        )}
      </Some>
      {confirming && (
        <Dialog
          title="Cancel this run?"
          cancel="Keep it"
          submit="Cancel run"
          danger
          busy={busy}
          onCancel={() => setConfirming(false)}
          onSubmit={() => post("cancel").then(() => setConfirming(false))}
        >
          <p>Its steps stop, and its open reviews are withdrawn.</p>
        </Dialog>
      )}
    </header>
  );
}
