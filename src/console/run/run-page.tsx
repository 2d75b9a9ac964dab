import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Version } from "../../http/console/protocol.js";
import { useAnswer, useTicks, useTitle } from "../hooks.js";
import { Pending, Problem } from "../parts/format.js";
import { href, type Place, type Route } from "../route.js";
import { runPath } from "../server.js";
import { Audit } from "./audit.js";
import { Checkpoints } from "./checkpoints.js";
import { useRun } from "./follow.js";
import { Heading } from "./heading.js";
import { Steps } from "./steps.js";
import { Versions } from "./versions.js";

/** A card is posted some time after its request opens, and no event says when. */
const LOOK_FOR_CARD_EVERY = 2000;

export function RunPage({ id, ...place }: Place & { id: string }): VNode {
  const followed = useRun(id);
  const { run, steps, audit, checkpoint, problem } = followed;
  const versions = useVersions(id, audit.length);
  const { tab } = place.route;
  useTitle(run?.title || id);
  if (!run)
    return (
      <div class="page">
        <Pending problem={problem} />
      </div>
    );

  const tabs: [string, Route["tab"], number][] = [
    ["Steps", undefined, steps.length],
    ["Versions", "versions", versions.length],
    ["Checkpoints", "checkpoints", checkpoint + 1],
    ["Audit", "audit", audit.length],
  ];
  return (
    <div class="page run">
      <Heading run={run} versions={versions} />
      <Problem text={problem} />
      <nav class="tabs" aria-label="This run">
        {tabs.map(([label, each, count]) => (
          <a href={href({ run: id, tab: each })} aria-current={each === tab ? "page" : undefined}>
            {label} <span class="count">{count}</span>
          </a>
        ))}
      </nav>
      {checkpoint < 0 && tab !== "audit" ? (
        <p class="empty panel">This run has been forgotten. Only its audit trail is left.</p>
      ) : tab === "versions" ? (
        <Versions run={id} versions={versions} {...place} />
      ) : tab === "checkpoints" ? (
        <Checkpoints run={run} newest={checkpoint} go={place.go} />
      ) : tab === "audit" ? (
        <Audit entries={audit} />
      ) : (
        <Steps {...followed} run={run} {...place} />
      )}
    </div>
  );
}

function useVersions(id: string, auditLength: number): Version[] {
  const ticks = useTicks(LOOK_FOR_CARD_EVERY);
  const lacksCard = useRef(false);
  const edition = `${auditLength} ${lacksCard.current && ticks}`;
  const { value = [] } = useAnswer<Version[]>(`${runPath(id, "console")}/versions`, edition);
  lacksCard.current = value.some(({ status, url }) => status === "open" && !url);
  return value;
}
