import { type Form, formOf, jsonSchemaOf } from "../workflow/form.js";
import type { Graph } from "../workflow/graph.js";
import type { Subcommand, SubcommandCall, SubcommandResult } from "../workflow/office.js";
import { auditWorkspace } from "./audit/index.js";
import type { Core } from "./core.js";
import { officeFor } from "./office.js";

/** A subcommand as people call it. */
export interface Offer {
  workflow: string;
  name: string;
  subcommand: Subcommand;
  form: Form;
}

export function offersOf({ graph }: { graph: Graph }): Offer[] {
  return Object.entries(graph.subcommands ?? {}).map(([name, subcommand]) => ({
    workflow: graph.name,
    name,
    subcommand,
    form: subcommand.input ? formOf(jsonSchemaOf(subcommand.input)) : { fields: [], single: false },
  }));
}

/** Runs a subcommand on unparsed input. The audit chain gets who called what, and nothing that went in or came out. */
export async function callSubcommand(
  core: Core,
  { workflow, name, subcommand }: Offer,
  call: SubcommandCall<unknown>,
): Promise<SubcommandResult> {
  const record = (kind: string): Promise<void> =>
    auditWorkspace(core.db, core.clock.now(), { kind, actor: call.by, facts: { workflow, subcommand: name } });
  await record("subcommand.called");
  try {
    return await subcommand.run({ ...call, input: subcommand.input?.parse(call.input) }, officeFor(core, workflow));
  } catch (error) {
    await record("subcommand.failed");
    throw error;
  }
}
