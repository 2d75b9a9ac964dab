import { CountersignError } from "./errors.js";
import { type Graph, type Join, type Node, reachable } from "./graph.js";
import { BUILT_IN_SETTINGS } from "./office.js";

/** Ids become parts of keys, commands and diagrams. */
const NAME = /^[A-Za-z][\w-]{0,63}$/;
const SUBCOMMAND_NAME = /^[a-z][a-z\d-]{0,31}(?: [a-z][a-z\d-]{0,31})?$/;

interface Declared {
  nodes: Node[];
  joins: Join[];
  openSwitches: string[];
}

/** Refuses a graph with all of its mistakes named at once. */
export function validate(graph: Graph, { nodes, joins, openSwitches }: Declared): void {
  const ids = nodes.map((node) => node.id);
  const reached = reachable(graph, [graph.start.id]);
  // Several cases of one switch may share a target: only one of them ever fires.
  const links = [...graph.edges.values()]
    .flat()
    .flatMap(({ kind, from, to }) => (kind === "switch" ? [...new Set(to)] : to).map((id) => `${from} → ${id}`));

  const problems = [
    ...[graph.name, ...ids]
      .filter((name) => !NAME.test(name))
      .map((name) => `"${name}" is not a valid name: use a letter, then up to 63 letters, digits, "-" or "_"`),
    ...repeated(ids).map((id) => `two nodes have the id "${id}"`),
    ...repeated(links).map((link) => `the edge ${link} is declared twice`),
    ...repeated(joins.map((join) => join.to)).map((id) => `"${id}" is the target of two joins`),
    ...openSwitches.map((from) => `the switch after "${from}" has no default`),
    ...ids.filter((id) => !reached.has(id)).map((id) => `"${id}" cannot be reached from "${graph.start.id}"`),
    ...Object.keys(graph.settings?.shape ?? {})
      .filter((key) => BUILT_IN_SETTINGS.includes(key))
      .map((key) => `the setting "${key}" is one of Countersign's own`),
    ...Object.keys(graph.subcommands ?? {})
      .filter((name) => !SUBCOMMAND_NAME.test(name))
      .map((name) => `"${name}" is not a valid name for a subcommand: use one or two words in lower case`),
  ];
  if (problems.length > 0) {
    throw new CountersignError("bad-graph", `The workflow "${graph.name}" cannot be built: ${problems.join("; ")}.`);
  }
}

function repeated(names: string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(names.filter((name) => seen.size === seen.add(name).size))];
}
