import { type ServerResponse, STATUS_CODES } from "node:http";
import { z } from "zod";
import type { Logger } from "../../runtime/options.js";
import { CountersignError } from "../../workflow/errors.js";

/** RFC 9457. With no `type`, the title is that of the status, and `code` tells causes apart. */
export const ProblemBody = z.object({
  title: z.string(),
  status: z.int(),
  detail: z.string().describe("The cause, and what to do."),
  code: z.string().describe("The cause, for programs."),
});
export type ProblemBody = z.output<typeof ProblemBody>;

export class Problem extends CountersignError {
  readonly status: number;

  constructor(status: number, code: string, detail: string) {
    super(code, detail);
    this.status = status;
  }
}

export class TooManyRequests extends Problem {
  readonly retryAfterSeconds: number;

  constructor(code: string, detail: string, retryAfterSeconds: number) {
    super(429, code, detail);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** The runtime's other refusals are about the state that a run is in, which makes them a 409. */
const STATUS_OF: Record<string, number> = {
  "unknown-run": 404,
  forgotten: 410,
  "unknown-workflow": 422,
  "unknown-checkpoint": 422,
  "bad-message": 422,
  "not-storable": 422,
  damaged: 500,
  closed: 503,
  "other-replica": 503,
};

export function stopping(): Problem {
  return new Problem(503, "stopping", "Countersign is stopping. Try again in a moment.");
}

export function problemOf(error: unknown, log: Logger): ProblemBody {
  const { status, code, message } = asProblem(error, log);
  return { title: STATUS_CODES[status] ?? "Error", status, detail: message, code };
}

export function sendProblem(response: ServerResponse, problem: ProblemBody): void {
  if (response.headersSent) return void response.destroy();
  if (problem.status === 401) response.setHeader("www-authenticate", "Bearer");
  if (problem.status === 503) response.setHeader("retry-after", "1");
  response
    .writeHead(problem.status, { "content-type": "application/problem+json" })
    .end(`${JSON.stringify(problem)}\n`);
}

function asProblem(error: unknown, log: Logger): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof CountersignError) return new Problem(STATUS_OF[error.code] ?? 409, error.code, error.message);
  if (error instanceof URIError) return new Problem(400, "malformed", "The path is not properly percent-encoded.");
  log.error({ err: error }, "An API request failed");
  return new Problem(500, "internal", "Countersign could not do that. Its log says why.");
}
