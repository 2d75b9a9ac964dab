import type { Graph, Node } from "./graph.js";

export interface Arrow {
  from: string;
  port?: string;
  to: string;
  label: string;
  /** Whether a message may pass it by. */
  optional: boolean;
}

export function arrowsOf(graph: Graph): Arrow[] {
  return [...graph.edges.values()].flat().flatMap((edge) => {
    const [from = "", port] = edge.from.split(".");
    return edge.to.map((to, index) => ({
      from,
      port,
      to,
      label: [port, edge.labels?.[index], edge.kind === "fan-in" && "join"].filter(Boolean).join(": "),
      optional: edge.choose !== undefined,
    }));
  });
}

export function toMermaid(graph: Graph): string {
  // Numbered, because an id such as "end" is a keyword in Mermaid.
  const names = new Map([...graph.nodes.keys()].map((id, index) => [id, `n${index}`]));
  const text = (label: string): string =>
    `"${label.replace(/[^\p{L}\p{N} _:.,-]/gu, (sign) => `#${sign.codePointAt(0)};`)}"`;
  const shape = (node: Node): string =>
    node.kind === "review"
      ? `{{${text(node.id)}}}`
      : node === graph.start
        ? `([${text(node.id)}])`
        : `[${text(node.id)}]`;
  return [
    "flowchart TD",
    ...[...graph.nodes.values()].map((node) => `  ${names.get(node.id)}${shape(node)}`),
    ...arrowsOf(graph).map(
      ({ from, to, label, optional }) =>
        `  ${names.get(from)} ${optional ? "-.->" : "-->"}${label && `|${text(label)}|`} ${names.get(to)}`,
    ),
  ].join("\n");
}

export function toDot(graph: Graph): string {
  const text = JSON.stringify;
  const shape = (node: Node): string => (node.kind === "review" ? "hexagon" : node === graph.start ? "oval" : "box");
  return [
    `digraph ${text(graph.name)} {`,
    ...[...graph.nodes.values()].map((node) => `  ${text(node.id)} [shape=${shape(node)}];`),
    ...arrowsOf(graph).map(({ from, to, label, optional }) => {
      const attributes = [label && `label=${text(label)}`, optional && "style=dashed"].filter(Boolean).join(", ");
      return `  ${text(from)} -> ${text(to)}${attributes && ` [${attributes}]`};`;
    }),
    "}",
  ].join("\n");
}
