import { readFileSync } from "node:fs";
import { marked } from "marked";
import { expect, test } from "vitest";
import { MAX_LEVELS } from "../../src/cli/config-file.js";
import { BODY_LIMIT } from "../../src/http/api/body.js";
import { Version } from "../../src/http/api/review-schemas.js";
import { MAX_DEPTH as MARKDOWN_DEPTH, MAX_ITEM_LINES } from "../../src/markdown/lexer.js";
import { ViewSchema } from "../../src/review/view.js";
import { RUNS_IN_LINE } from "../../src/runtime/limits/model-queue.js";
import { DEFAULT_RUNTIME_LIMITS } from "../../src/runtime/limits/settings.js";
import { MAX_FEEDBACK } from "../../src/runtime/reviews/respond.js";
import { MAX_NESTING } from "../../src/runtime/step/nested.js";
import { MOST_REQUEST_BYTES } from "../../src/slack/connection.js";
import { MOST_MEGABYTES } from "../../src/slack/files.js";
import { DEFAULT_LIMITS } from "../../src/workflow/builder.js";
import { MAX_DEPTH } from "../../src/workflow/json.js";
import { Request } from "../../workflows/brief/request.js";
import { Brief } from "../../workflows/draft/draft.js";
import { MAX_ROW_LENGTH } from "../../workflows/refund/orders/files/table.js";
import { MOST_ROWS_OF_AN_ORDER } from "../../workflows/refund/orders/import.js";
import { TicketText } from "../../workflows/refund/triage/classify.js";

test("the manual states the limits that the code has", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const { rows } = marked.lexer(page).find(({ type }) => type === "table");
  expect(Object.fromEntries(rows.map(([name, most]) => [name.text, Number(most.text.replaceAll(",", ""))]))).toEqual({
    "Starts per minute": DEFAULT_RUNTIME_LIMITS.startsPerMinute,
    "Model calls at once": DEFAULT_RUNTIME_LIMITS.modelCalls,
    "Tokens per day": DEFAULT_RUNTIME_LIMITS.tokensPerDay,
    "Topic of `/draft`": Brief.shape.topic.maxLength,
    "Topic of `/brief`": Request.shape.topic.maxLength,
    "Ticket of `/refund`": TicketText.maxLength,
    "Notes or finished text of `/draft`": Brief.shape.text.unwrap().maxLength,
    "Title of a program's review": Version.shape.title.maxLength,
    "Body of a program's review": Version.shape.body.unwrap().maxLength,
    Feedback: MAX_FEEDBACK,
    "Text on a card, written or edited": ViewSchema.shape.body.maxLength,
    "Bytes in a request to the API or MCP": BODY_LIMIT,
    "Bytes in a request from Slack": MOST_REQUEST_BYTES,
    "Megabytes in a file sent in Slack": MOST_MEGABYTES,
    "Row of an order file": MAX_ROW_LENGTH,
    "Rows of one order": MOST_ROWS_OF_AN_ORDER,
    "Levels in a JSON value": MAX_DEPTH,
    "Levels in `countersign.yml`": MAX_LEVELS,
    "Levels in Markdown": MARKDOWN_DEPTH,
    "Lines in one Markdown list item": MAX_ITEM_LINES,
    "Workflows inside workflows": MAX_NESTING,
    "Supersteps of a run": DEFAULT_LIMITS.supersteps,
    "Messages in one superstep": DEFAULT_LIMITS.width,
    "Tokens of a run": DEFAULT_LIMITS.tokens,
  });
  expect(page).toContain(`${RUNS_IN_LINE} runs can wait in memory`);
});
