import { text as readAll } from "node:stream/consumers";
import type { Review } from "../../http/api/review-schemas.js";
import { apiClient } from "../../http/client.js";
import type { Operations } from "../../http/operations.js";
import { systemClock as clock } from "../../runtime/clock.js";
import { milliseconds } from "../../workflow/duration.js";
import { CountersignError } from "../../workflow/errors.js";
import { digestOf } from "../../workflow/json.js";
import { FLAG, misuse, readArguments, TEXT } from "../arguments.js";
import { serverAddress } from "../server-address.js";
import { type Command, print, printJson, quoted, type Shell } from "../shell.js";

/** 1 is a failure and 2 a mistake in the command line, as for every command. */
const EXIT_CODES = { approved: 0, rejected: 3, revise: 3, expired: 4, cancelled: 5, pending: 6 };

/** A wrong address should be found out. Once the card is posted, the server may stay away for any time. */
const FIRST_PATIENCE = 60_000;
const LAST_PATIENCE = 3000;
/** Less than the minute after which proxies close a silent connection. */
const WAIT_SECONDS = 50;
const LONGEST_TIMEOUT = milliseconds("24d");
const SIGNALS = ["SIGINT", "SIGTERM"];

export const ask: Command = async (args, shell) => {
  const options = readArguments(args, { body: TEXT, policy: TEXT, key: TEXT, timeout: TEXT, json: FLAG }, ["question"]);
  const { question: title, body = "", policy, key } = options;
  if (key === "") throw misuse("--key is empty.");
  const timeout = options.timeout === undefined ? undefined : durationOf(options.timeout);
  const server = { ...serverAddress(shell.env), clock };
  const text = { title, body: body === "-" ? await readAll(shell.stdin) : body, final: true };

  const patience = Math.min(FIRST_PATIENCE, timeout ?? FIRST_PATIENCE);
  let review = await apiClient({ ...server, patience }).requestReview({ ...text, policy }, key);
  if (key && review.decidedAt)
    print(shell.stderr, `Nobody was asked: this key's answer was given at ${review.decidedAt}.`);
  review = await untilStopped(timeout, (signal) =>
    answerTo(review, apiClient({ ...server, patience: Number.POSITIVE_INFINITY, signal }), signal, shell),
  );
  // With a key, a later call can take the same card up again.
  if (review.status === "pending" && key === undefined) {
    await apiClient({ ...server, patience: LAST_PATIENCE })
      .cancelReview(review.id)
      .catch(({ message }) => print(shell.stderr, `The card could not be withdrawn. ${message}`));
  }
  if (review.digest !== digestOf(text))
    throw new CountersignError("other-text", `The answer to ${review.id} is about another text than was asked.`);

  if (options.json) printJson(shell.stdout, review);
  else print(shell.stdout, outcome(review), ...(review.feedback ? [quoted(review.feedback)] : []));
  return EXIT_CODES[review.status];
};

/** Still pending only if the signal has aborted. */
async function answerTo(asked: Review, client: Operations, signal: AbortSignal, { stderr }: Shell): Promise<Review> {
  let review = asked;
  let said: string | undefined;
  try {
    while (review.status === "pending") {
      const news = review.problem
        ? `${review.id} is stalled: ${review.problem}`
        : `Waiting for an answer to ${review.id}.`;
      if (news !== said) print(stderr, news);
      said = news;
      review = await client.awaitReview(review.id, WAIT_SECONDS);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return review;
}

async function untilStopped<T>(timeout: number | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stopped = new AbortController();
  const stop = (): void => stopped.abort();
  const cancelTimeout = timeout === undefined ? undefined : clock.after(timeout, stop);
  for (const name of SIGNALS) process.on(name, stop);
  return work(stopped.signal).finally(() => {
    cancelTimeout?.();
    for (const name of SIGNALS) process.off(name, stop);
  });
}

function outcome({ status, by }: Review): string {
  if (status === "approved") return `Approved by ${by.join(", ")}.`;
  if (status === "pending") return "Not approved: there was no answer before the wait ended.";
  return `Not approved: ${status}${by.length > 0 ? ` by ${by.join(", ")}` : ""}.`;
}

function durationOf(text: string): number {
  try {
    const span = milliseconds(text);
    if (span > 0 && span <= LONGEST_TIMEOUT) return span;
  } catch {}
  throw misuse(`--timeout takes a duration of up to 24d with its unit, such as 30m or 4h, not "${text}".`);
}
