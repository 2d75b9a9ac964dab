import { randomUUID } from "node:crypto";
import type { z } from "zod";
import type { Clock } from "../runtime/clock.js";
import { withTimeLimit } from "../runtime/time-limit.js";
import { CountersignError } from "../workflow/errors.js";
import { ProblemBody } from "./api/problem.js";
import { Review } from "./api/review-schemas.js";
import { RunView, Workflows } from "./api/run-schemas.js";
import type { Operations } from "./operations.js";

const UNREACHABLE = "unreachable";

const RETRY_EVERY = 1000;
const ANSWER_WITHIN = 15_000;

export interface ClientOptions {
  url: string;
  token: string;
  clock: Clock;
  /** For how long a server that is away is tried again. */
  patience: number;
  signal?: AbortSignal;
}

interface Sending {
  body?: object;
  key?: string;
  wait?: number;
}

/** The API of a running server. Every call is safe to repeat, so it rides out a restart. */
export function apiClient({ url, token, clock, patience, signal }: ClientOptions): Operations {
  function attempt(method: string, path: string, { body, key, wait = 0 }: Sending): Promise<[number, string]> {
    return withTimeLimit(clock, wait * 1000 + ANSWER_WITHIN, signal, async (limited) => {
      const response = await fetch(`${url}/api/v1${path}`, {
        method,
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": "application/json",
          ...(key && { "idempotency-key": key }),
        },
        body: body && JSON.stringify(body),
        redirect: "manual",
        signal: limited,
      });
      return [response.status, await response.text()];
    });
  }

  async function send<T>(result: z.ZodType<T>, method: string, path: string, sending: Sending = {}): Promise<T> {
    const giveUpAt = clock.now() + patience;
    for (;;) {
      const [status, text] = await attempt(method, path, sending).catch((): [number, string] => [503, ""]);
      if (status < 502) return read(result, status, text);
      if (clock.now() >= giveUpAt) throw new CountersignError(UNREACHABLE, `Countersign does not answer at ${url}.`);
      await clock.sleep(RETRY_EVERY, signal);
    }
  }

  function read<T>(result: z.ZodType<T>, status: number, text: string): T {
    const value = parsed(text);
    const answer = status < 300 ? result.safeParse(value).data : undefined;
    if (answer) return answer;
    const { code = "not-countersign", detail = `${url} answered ${status}, and not as Countersign does.` } =
      ProblemBody.safeParse(value).data ?? {};
    throw new CountersignError(code, detail);
  }

  // A key can hold what a header cannot.
  const keyOf = (key: string = randomUUID()): string => key.replace(/[^!-~]/gu, encodeURIComponent);
  const review = (id: string): string => `/reviews/${encodeURIComponent(id)}`;
  return {
    requestReview: (body, key) => send(Review, "POST", "/reviews", { body, key: keyOf(key) }),
    awaitReview: (id, wait) => send(Review, "GET", `${review(id)}?wait=${wait}`, { wait }),
    submitVersion: (id, version, body) => send(Review, "PUT", `${review(id)}/versions/${version}`, { body }),
    cancelReview: (id) => send(Review, "POST", `${review(id)}/cancel`),
    startRun: (body, key) => send(RunView, "POST", "/runs", { body, key: keyOf(key) }),
    getRun: (id) => send(RunView, "GET", `/runs/${encodeURIComponent(id)}`),
    listWorkflows: () => send(Workflows, "GET", "/workflows"),
  };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
