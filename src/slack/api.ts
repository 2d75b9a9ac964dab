import { SpanKind } from "@opentelemetry/api";
import { WebClient, type WebClientOptions } from "@slack/web-api";
import type { Clock } from "../runtime/clock.js";
import type { Logger } from "../runtime/options.js";
import { countRateLimit } from "../telemetry/metrics.js";
import { tracedWithin } from "../telemetry/spans.js";
import type { StepError } from "../workflow/errors.js";
import { BAD_TOKEN, rateLimited, slackError } from "./errors.js";
import { slackLogger } from "./logging.js";
import { type Arguments, METHODS, type Method, type Result } from "./methods.js";
import { Pace } from "./pace.js";
import { type PaceBook, pacesInMemory } from "./pace-book.js";

/** A longer wait is not sat out: the work goes back to its queue, so that it holds up nothing else. */
const LONGEST_WAIT = 3100;

export interface CallOptions {
  /** Waits for the rate limit however long it takes, or until this aborts. */
  patience?: AbortSignal;
  /** Runs when the call's turn has come, just before it is sent. */
  beforeSending?: () => Promise<void>;
}

/** The client's own retries would post twice, and its own rate limiting pauses every method at once. */
export function clientOptions(slackApiUrl: string | undefined, log: Logger): WebClientOptions {
  return {
    ...(slackApiUrl && { slackApiUrl }),
    logger: slackLogger(log),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: 15_000,
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
  };
}

/** Slack's Web API, paced per method and channel. It fails only with a `StepError` that says what is known. */
export class SlackApi {
  readonly #client: WebClient;
  readonly #clock: Clock;
  readonly #paces: PaceBook;
  /** Set from Slack's refusing the token until it next accepts it. */
  trouble: string | undefined;
  /** Is called once for each such spell. */
  onTrouble: ((trouble: string) => void) | undefined;

  constructor(token: string, options: WebClientOptions, clock: Clock, paces = pacesInMemory()) {
    this.#paces = paces;
    this.#client = new WebClient(token, options);
    this.#clock = clock;
  }

  async call<M extends Method>(
    method: M,
    args: Arguments<M>,
    { patience, beforeSending }: CallOptions = {},
  ): Promise<Result<M>> {
    const { channel } = args as { channel?: string };
    const send = (): Promise<unknown> =>
      this.#client.apiCall(method, { ...args }).then(
        (result) => {
          this.trouble = undefined;
          return result;
        },
        (cause) => {
          const error = slackError(method, channel, cause);
          if (error.code === BAD_TOKEN) this.#refused(error);
          throw error;
        },
      );
    for (;;) {
      const { isBooked, wait } = await this.#paced(method, channel, (pace) =>
        pace.book(patience ? Infinity : LONGEST_WAIT),
      );
      if (!isBooked) throw rateLimited(wait);
      if (wait > 0) await this.#clock.sleep(wait, patience);
      await beforeSending?.();
      try {
        return (await tracedWithin(`slack ${method}`, { kind: SpanKind.CLIENT }, send)) as Result<M>;
      } catch (error) {
        const { retryAfterMs } = error as StepError;
        if (retryAfterMs === 0) throw error;
        countRateLimit({ method });
        await this.#paced(method, channel, (pace) => pace.pause(retryAfterMs));
        if (!patience) throw error;
      }
    }
  }

  /** Every page. A short page is not the last: only an empty cursor is. */
  async *pages<M extends Method>(method: M, args: Arguments<M>, options?: CallOptions): AsyncGenerator<Result<M>> {
    let cursor: string | undefined;
    do {
      const page = await this.call(method, { ...args, limit: 999, cursor }, options);
      yield page;
      cursor = (page as { response_metadata?: { next_cursor?: string } }).response_metadata?.next_cursor;
    } while (cursor);
  }

  #refused({ message }: StepError): void {
    if (this.trouble) return;
    this.trouble = `${message} Reinstall the Slack app, set SLACK_BOT_TOKEN to its new token, and restart. All work is kept.`;
    this.onTrouble?.(this.trouble);
  }

  #paced<T>(method: Method, channel: string | undefined, use: (pace: Pace) => T): T | Promise<T> {
    const key = method === "chat.postMessage" ? `${method} ${channel}` : method;
    return this.#paces(key, (state) => use(new Pace(METHODS[method].allowance, state, this.#clock.now())));
  }
}
