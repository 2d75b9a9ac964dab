import { z } from "zod";
import { graphNamed } from "../../runtime/control.js";
import { arrowsOf } from "../../workflow/diagram.js";
import { EntryError, type Form, formOf, jsonSchemaOf, readEntries } from "../../workflow/form.js";
import type { Graph } from "../../workflow/graph.js";
import { ById, type Endpoint, endpoint } from "../api/endpoint.js";
import { KeyHeader, startRun } from "../api/start.js";
import type { Catalogue, Diagram, Started } from "./protocol.js";

export const WORKFLOW_ENDPOINTS: readonly Endpoint[] = [
  endpoint({
    name: "getCatalogue",
    summary: "Say who the caller is, and which workflows and agents there are",
    method: "get",
    path: "/catalogue",
    scope: "runs",
    result: z.custom<Catalogue>(),
    handle: async ({ api: { engine }, caller: { name, isAdmin } }) => ({
      token: { name, isAdmin },
      rehearsal: engine.options.rehearsal ?? false,
      workflows: [...engine.graphs.values()].map((graph) => ({
        name: graph.name,
        form: formFor(graph),
        agents: isAdmin ? (graph.agents ?? []).map(({ name, description }) => ({ name, description })) : [],
      })),
    }),
  }),
  endpoint({
    name: "getDiagram",
    summary: "Give a workflow's nodes and edges",
    method: "get",
    path: "/workflows/:id/diagram",
    scope: "runs",
    params: ById,
    result: z.custom<Diagram>(),
    async handle({ api, params }) {
      const graph = graphNamed(api.engine, params.id);
      return { nodes: [...graph.nodes.values()].map(({ id, kind }) => ({ id, kind })), arrows: arrowsOf(graph) };
    },
  }),
  endpoint({
    name: "submitForm",
    summary: "Start a run with what was typed into the workflow's form",
    method: "post",
    path: "/workflows/:id/runs",
    scope: "runs",
    params: ById,
    headers: KeyHeader,
    body: z.strictObject({ entries: z.record(z.string(), z.union([z.string(), z.array(z.string())])) }),
    result: z.custom<Started>(),
    async handle(call) {
      const graph = graphNamed(call.api.engine, call.params.id);
      try {
        const input = readEntries(formFor(graph), call.body.entries, graph.start.input);
        return { id: await startRun(call, { workflow: graph.name, input }, call.headers["idempotency-key"]) };
      } catch (error) {
        if (error instanceof EntryError) return { field: error.field, problem: error.message };
        throw error;
      }
    },
  }),
];

function formFor({ start }: Graph): Form {
  return formOf(jsonSchemaOf(start.input));
}
