import { graphlib, layout } from "@dagrejs/dagre";
import type { Diagram } from "../../http/console/protocol.js";

const NODE_HEIGHT = 36;
/** Labels are set in a monospaced font, so their width follows from their length. */
const NODE_LETTER = 8;
const LABEL_LETTER = 6.8;

type Point = { x: number; y: number };

export interface Layout {
  width: number;
  height: number;
  nodes: (Diagram["nodes"][number] & Point & { width: number; height: number })[];
  arrows: (Diagram["arrows"][number] & Partial<Point> & { path: string })[];
}

export function layOut({ nodes, arrows }: Diagram): Layout {
  const graph = new graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 36, marginx: 16, marginy: 16 });
  for (const { id } of nodes) graph.setNode(keyOf(id), { width: id.length * NODE_LETTER + 56, height: NODE_HEIGHT });
  for (const [index, { from, to, label }] of arrows.entries()) {
    const box = label ? { width: label.length * LABEL_LETTER, height: 14, labelpos: "c" } : {};
    graph.setEdge(keyOf(from), keyOf(to), box, String(index));
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: nodes.map((node) => ({ ...graph.node(keyOf(node.id)), ...node })),
    arrows: arrows.map((arrow, index) => {
      const { x, y, points } = graph.edge(keyOf(arrow.from), keyOf(arrow.to), String(index));
      return { ...arrow, x, y, path: curveThrough(points) };
    }),
  };
}

/** Dagre keeps nodes in plain objects, where an id such as "constructor" is taken. */
function keyOf(id: string): string {
  return `node ${id}`;
}

function curveThrough(points: Point[]): string {
  const segments = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x},${y}`;
    return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return segments.join("");
}
