import type { Prompt } from "../agent/messages.js";
import type { Source } from "../workflow/graph.js";
import { type Blueprint, checkTeam, type TeamOptions } from "./blueprint.js";
import { end, type Floor, seat, start } from "./nodes.js";

export function sequentialBlueprint(options: TeamOptions): Blueprint<Prompt> {
  checkTeam(options);
  return {
    start,
    wire(graph) {
      let previous: Source<Floor> = start;
      for (const node of options.participants.map((each) => seat(each, options.recall))) {
        graph.edge(previous, node);
        previous = node;
      }
      graph.edge(previous, end);
    },
  };
}
