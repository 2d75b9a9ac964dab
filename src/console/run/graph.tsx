import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Diagram } from "../../http/console/protocol.js";
import type { Step } from "../../runtime/reports/steps.js";
import { IconButton } from "../../ui/icon.js";
import { type Loaded, useAnswer } from "../hooks.js";
import { Pending } from "../parts/format.js";
import { workflowPath } from "../server.js";
import { type Layout, layOut } from "./layout.js";

/** A graph is shrunk to fit, but only as far as it stays readable. */
const SMALLEST_FIT = 0.7;
const ZOOM = 1.4;

interface GraphProps {
  workflow: string;
  steps: Step[];
  chosen: string | undefined;
  onPick(task: string): void;
}

export function Graph({ workflow, ...props }: GraphProps): VNode {
  const { value: layout, problem } = useLayout(workflow);
  const frame = useRef<HTMLElement>(null);
  const [scale, setScale] = useState(1);
  useEffect(() => {
    if (!layout || !frame.current) return;
    const { clientWidth, clientHeight } = frame.current;
    setScale(Math.max(SMALLEST_FIT, Math.min(1.1, clientWidth / layout.width, clientHeight / layout.height) * 0.98));
  }, [layout]);
  useEffect(() => {
    const node = layout?.nodes.find(({ id }) => id === props.chosen);
    const box = frame.current;
    if (node && box) box.scrollTo(node.x * scale - box.clientWidth / 2, node.y * scale - box.clientHeight / 2);
  }, [layout, scale, props.chosen]);

  return (
    <div class="panel graph">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do */}
      <section ref={frame} aria-label="Graph" tabIndex={0}>
        {layout ? <Drawing layout={layout} scale={scale} {...props} /> : <Pending problem={problem} />}
      </section>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => setScale(scale / ZOOM)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => setScale(scale * ZOOM)} />
      </div>
    </div>
  );
}

function useLayout(workflow: string): Loaded<Layout> {
  const { value: diagram, problem } = useAnswer<Diagram>(`${workflowPath(workflow)}/diagram`);
  const [laidOut, setLaidOut] = useState<Loaded<Layout>>();
  useEffect(() => {
    if (!diagram) return;
    const worker = new Worker("layout-worker.js", { type: "module" });
    worker.onmessage = ({ data }) => setLaidOut({ value: data });
    // Dagre recurses along paths, and a worker's stack holds fewer than 1,000 nodes of one. The page's is larger.
    worker.onerror = (event) => {
      event.preventDefault();
      try {
        setLaidOut({ value: layOut(diagram) });
      } catch {
        setLaidOut({ problem: "This graph is too deep to draw. Its steps are all in the list." });
      }
    };
    worker.postMessage(diagram);
    return () => worker.terminate();
  }, [diagram]);
  return laidOut ?? { problem };
}

/** A picture of what the list of steps says, so the keyboard and screen readers use that list. */
function Drawing({
  layout,
  scale,
  steps,
  chosen,
  onPick,
}: Omit<GraphProps, "workflow"> & { layout: Layout; scale: number }): VNode {
  const { width, height, nodes, arrows } = layout;
  const visits = new Map<string, { count: number; latest: Step }>();
  for (const step of steps) visits.set(step.node, { count: (visits.get(step.node)?.count ?? 0) + 1, latest: step });
  const taken = new Set(steps.flatMap(({ node, port, to }) => to.map((target) => edgeName(node, port, target))));

  return (
    <svg
      role="img"
      aria-label={`${visits.size} of ${nodes.length} nodes reached`}
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
    >
      {["open", "taken"].map((kind) => (
        <marker
          id={`head-${kind}`}
          viewBox="0 0 10 10"
          refX="9"
          refY="5"
          markerWidth="9"
          markerHeight="9"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 1l10 4-10 4z" />
        </marker>
      ))}
      {arrows.map(({ from, port, to, label, optional, path, x, y }) => {
        const name = edgeName(from, port, to);
        return (
          <g class="edge" data-edge={name} data-taken={taken.has(name)} data-optional={optional}>
            <path d={path} marker-end={`url(#head-${taken.has(name) ? "taken" : "open"})`} />
            {label && (
              <text x={x} y={y}>
                {label}
              </text>
            )}
          </g>
        );
      })}
      {nodes.map(({ id, kind, x, y, width, height }) => {
        const { count = 0, latest } = visits.get(id) ?? {};
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: the list of steps does the same by keyboard
          <g
            class="node"
            data-node={id}
            data-status={latest?.status}
            data-chosen={id === chosen}
            transform={`translate(${x} ${y})`}
            onClick={() => latest && onPick(latest.task)}
          >
            <rect
              x={-width / 2}
              y={-height / 2}
              width={width}
              height={height}
              rx={kind === "review" ? height / 2 : 6}
            />
            <text>
              {id}
              {count > 1 && <tspan class="visits"> ×{count}</tspan>}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

function edgeName(from: string, port: string | undefined, to: string): string {
  return `${port ? `${from}.${port}` : from} ${to}`;
}
