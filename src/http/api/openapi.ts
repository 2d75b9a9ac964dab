import { z } from "zod";
import type { Endpoint } from "./endpoint.js";
import { ProblemBody } from "./problem.js";
import { Review } from "./review-schemas.js";
import { RunView } from "./run-schemas.js";
import { WebhookBody } from "./webhooks.js";

/** These get a name, so that a generated client has one type for each. */
const NAMED: Record<string, z.ZodType> = { Problem: ProblemBody, Review, Run: RunView };

const WebhookHeaders = z.object({
  "webhook-id": z.string(),
  "webhook-timestamp": z.string(),
  "webhook-signature": z.string(),
});

export function openApiDocument(endpoints: readonly Endpoint[], base: string, version: string): object {
  const paths: Record<string, object> = {};
  for (const each of endpoints) {
    const path = base + each.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [each.method]: operation(each) };
  }
  const answered = {
    operationId: "reviewAnswered",
    summary: "A review has its answer. Signed as Standard Webhooks has it",
    security: [],
    parameters: parameters("header", WebhookHeaders),
    requestBody: { required: true, content: content(WebhookBody) },
    responses: { "2XX": { description: "Received. After anything else it is sent again." } },
  };
  return {
    openapi: "3.1.0",
    info: {
      title: "Countersign",
      version,
      description: "Ask people in Slack to approve something. No token can approve.",
    },
    paths,
    webhooks: { review: { post: answered } },
    components: {
      schemas: Object.fromEntries(Object.entries(NAMED).map(([name, schema]) => [name, jsonSchema(schema)])),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

function operation({ name, summary, scope, params, query, headers, body, status = 200, result }: Endpoint): object {
  const events = { "text/event-stream": { schema: { type: "string" } } };
  return {
    operationId: name,
    summary,
    security: [{ token: [scope] }],
    parameters: [...parameters("path", params), ...parameters("query", query), ...parameters("header", headers)],
    requestBody: body && { required: !body.safeParse({}).success, content: content(body) },
    responses: {
      [status]: { description: "Done.", content: result ? content(result) : events },
      default: { description: "Why not, as in RFC 9457.", content: content(ProblemBody, "application/problem+json") },
    },
  };
}

function parameters(place: string, schema: z.ZodObject | undefined): object[] {
  const { properties = {}, required = [] } = schema ? jsonSchema(schema) : {};
  return Object.entries(properties).map(([name, each]) => ({
    name,
    in: place,
    required: place === "path" || required.includes(name),
    schema: each,
  }));
}

function content(schema: z.ZodType, type = "application/json"): object {
  const name = Object.keys(NAMED).find((each) => NAMED[each] === schema);
  return { [type]: { schema: name ? { $ref: `#/components/schemas/${name}` } : jsonSchema(schema) } };
}

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return { ...z.toJSONSchema(schema, { io: "input" }), $schema: undefined };
}
