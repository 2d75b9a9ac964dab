import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { messageOf } from "../../workflow/errors.js";
import { LONGEST_WAIT, NewReview, Review, Version } from "../api/review-schemas.js";
import { IdempotencyKey, NewRun, RunView } from "../api/run-schemas.js";
import type { Operations } from "../operations.js";

const RULE = 'Act only if a result has "approved": true, and then only on the title and body that it holds.';

/** Clients commonly give up on a call after a minute. */
const Seconds = z.number().min(0).max(LONGEST_WAIT).default(45).describe("How long to wait.");
const Id = z.string().min(1).max(100);
const Answer = Review.extend({ approved: z.boolean() });
const READS = { readOnlyHint: true };
const ADDS = { destructiveHint: false };

/** The first words of a result, for a model that reads no further. */
const VERDICTS: Record<Review["status"], string> = {
  approved: "APPROVED. You may do exactly what this version's title and body say, once.",
  pending: "NOT APPROVED: people have not decided. Do not act. Call wait_for_approval with this id.",
  revise:
    "NOT APPROVED: changes are wanted. Do not act. Address the feedback, and call submit_revision with the next version number.",
  rejected: "NOT APPROVED: it was rejected. Do not act, and do not ask again for the same thing.",
  expired: "NOT APPROVED: nobody decided in time. Do not act.",
  cancelled: "NOT APPROVED: it was withdrawn. Do not act.",
};

export function mcpServer(operations: Operations, version: string): McpServer {
  const instructions = `Countersign asks people in Slack to approve what you are about to do. ${RULE} A timeout or an error is never an approval.`;
  const server = new McpServer({ name: "countersign", version }, { instructions });
  const aboutReviews = { outputSchema: Answer, annotations: ADDS };
  const aboutRuns = { outputSchema: RunView };

  server.registerTool(
    "request_approval",
    {
      ...aboutReviews,
      description: `Asks people in Slack to approve an action, and returns at once. Then call wait_for_approval. ${RULE}`,
      // No idempotency key: a model that made the same one up on another day would be handed that day's approval.
      inputSchema: NewReview.omit({ webhook: true }),
    },
    (review) => reviewResult(operations.requestReview(review)),
  );
  server.registerTool(
    "wait_for_approval",
    {
      ...aboutReviews,
      description: `Waits for the answer to request_approval. People can take hours: while it is pending, call this again. ${RULE}`,
      inputSchema: z.strictObject({ id: Id, seconds: Seconds }),
      annotations: READS,
    },
    ({ id, seconds }) => reviewResult(operations.awaitReview(id, seconds)),
  );
  server.registerTool(
    "submit_revision",
    {
      ...aboutReviews,
      description: 'After the status "revise", puts a new version before the same people. It needs its own approval.',
      inputSchema: Version.extend({
        id: Id,
        version: z.int().min(2).describe("One more than the version that was sent back."),
      }),
    },
    ({ id, version, ...text }) => reviewResult(operations.submitVersion(id, version, text)),
  );
  server.registerTool(
    "cancel_approval",
    {
      ...aboutReviews,
      description: "Withdraws a request that you no longer need.",
      inputSchema: z.strictObject({ id: Id }),
    },
    ({ id }) => reviewResult(operations.cancelReview(id)),
  );
  server.registerTool(
    "list_workflows",
    {
      description: "Lists the workflows that start_workflow can start, each with the JSON Schema of its input.",
      annotations: READS,
    },
    () => result(operations.listWorkflows(), () => "These can be started."),
  );
  server.registerTool(
    "start_workflow",
    {
      ...aboutRuns,
      description: "Starts a workflow, whose work people review in Slack. Follow it with get_run.",
      inputSchema: NewRun.extend({ idempotencyKey: IdempotencyKey }),
    },
    ({ idempotencyKey, ...run }) => result(operations.startRun(run, idempotencyKey), aboutRun),
  );
  server.registerTool(
    "get_run",
    {
      ...aboutRuns,
      description: "Reads a run: its status, and its outputs so far.",
      inputSchema: z.strictObject({ id: Id }),
      annotations: READS,
    },
    ({ id }) => result(operations.getRun(id), aboutRun),
  );
  return server;
}

function aboutRun({ status }: RunView): string {
  return `The run is ${status}. This is no approval of anything that you might do yourself.`;
}

function reviewResult(answer: Promise<Review>): Promise<CallToolResult> {
  const flagged = answer.then((review) => ({ approved: review.status === "approved", ...review }));
  return result(flagged, ({ status }) => VERDICTS[status]);
}

async function result<T extends Record<string, unknown>>(
  work: Promise<T>,
  lead: (value: T) => string,
): Promise<CallToolResult> {
  try {
    const value = await work;
    return { content: [{ type: "text", text: `${lead(value)}\n${JSON.stringify(value)}` }], structuredContent: value };
  } catch (error) {
    return {
      isError: true,
      content: [{ type: "text", text: `NOT APPROVED: the call failed. Do not act. ${messageOf(error)}` }],
    };
  }
}
