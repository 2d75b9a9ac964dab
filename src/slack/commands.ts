import { CountersignError } from "../workflow/errors.js";
import { type Form, formOf, jsonSchemaOf } from "../workflow/form.js";
import type { Graph } from "../workflow/graph.js";
import { declaredSettings } from "../workflow/office.js";
import type { SlackSettings } from "./settings.js";

export const MAIN_COMMAND = "/countersign";

export interface Installed {
  graph: Graph;
  description?: string;
}

/** A workflow as people start it. */
export interface Command {
  command: string;
  graph: Graph;
  description: string;
  form: Form;
  publishesFiles: boolean;
}

export function commandsFor(workflows: readonly Installed[], settings: SlackSettings["workflows"]): Command[] {
  const taken = new Map([[MAIN_COMMAND, "Countersign itself"]]);
  const forPeople = workflows.filter(({ graph }) => !graph.forPrograms);
  return forPeople.map(({ graph, description = `Start ${graph.name}` }) => {
    const command = settings[graph.name]?.command ?? `/${graph.name.toLowerCase().slice(0, 31)}`;
    const rival = taken.get(command);
    if (rival)
      throw new CountersignError(
        "config",
        `${command} is the command of both ${rival} and "${graph.name}". Set workflows.${graph.name}.command.`,
      );
    taken.set(command, `"${graph.name}"`);
    const publishesFiles = graph.publishesFiles?.(declaredSettings(graph, settings[graph.name])) ?? false;
    return { command, graph, description, form: formOf(jsonSchemaOf(graph.start.input)), publishesFiles };
  });
}
