import { WebAPIPlatformError, WebAPIRateLimitedError } from "@slack/web-api";
import { CARD_DELETED, CHANNEL_ARCHIVED, NOT_IN_CHANNEL } from "../runtime/reports/stalled.js";
import { StepError } from "../workflow/errors.js";

export const BAD_TOKEN = "slack-token";

const TOKEN_ERRORS = new Set([
  "invalid_auth",
  "not_authed",
  "token_revoked",
  "token_expired",
  "account_inactive",
  "not_allowed_token_type",
]);
/** After these, Slack may or may not have done the write. */
const UNCERTAIN_ERRORS = new Set(["internal_error", "fatal_error", "service_unavailable", "request_timeout"]);
/** A rate limit, or a move to an Enterprise organisation. The client knows a reason to wait only by the status 429. */
const PASSING_ERRORS = new Set(["ratelimited", "rate_limited", "org_login_required", "team_added_to_org"]);
const UNSTATED_WAIT = 10_000;

export function rateLimited(retryAfterMs: number): StepError {
  const options = { transient: true, untouched: true, retryAfterMs: Math.max(1, Math.ceil(retryAfterMs)) };
  return new StepError("rate-limited", "Slack's rate limit has been reached.", options);
}

export function cardDeleted(): StepError {
  return new StepError(CARD_DELETED, "The card has been deleted.", { transient: true, untouched: true });
}

/** What a failed call means, in words for people. `untouched` is set only if Slack certainly wrote nothing. */
export function slackError(method: string, channel: string | undefined, error: unknown): StepError {
  if (error instanceof WebAPIRateLimitedError) return rateLimited(error.retryAfter * 1000);
  // The client reports a body that is not JSON as if that body were an error code.
  const code =
    error instanceof WebAPIPlatformError && /^[a-z_]+$/.test(error.data.error) ? error.data.error : undefined;
  if (code === undefined || UNCERTAIN_ERRORS.has(code)) {
    return new StepError("slack-unreachable", `Slack did not answer ${method}${code ? ` (${code})` : ""}.`, {
      transient: true,
    });
  }
  if (PASSING_ERRORS.has(code)) {
    const stated = (error as WebAPIPlatformError).data.response_metadata?.retryAfter;
    return rateLimited(stated ? stated * 1000 : UNSTATED_WAIT);
  }
  const refused = (cause: string, message: string): StepError =>
    new StepError(cause, message, { transient: true, untouched: true });
  if (TOKEN_ERRORS.has(code)) return refused(BAD_TOKEN, `Slack refused the token (${code}).`);
  switch (code) {
    case "not_in_channel":
    case "channel_not_found":
      return refused(
        NOT_IN_CHANNEL,
        `Countersign is not in #${channel}. Type /invite @Countersign there, and the run goes on.`,
      );
    case "is_archived":
    case "is_inactive":
      return refused(CHANNEL_ARCHIVED, `#${channel} is archived. Unarchive it, and the run goes on.`);
    case "message_not_found":
    case "thread_not_found":
      return cardDeleted();
    case "missing_scope":
      return refused(code, `The Slack app lacks a scope for ${method}. Update it from the manifest and reinstall it.`);
    default:
      return refused(code, `Slack refused ${method} (${code}).`);
  }
}

/** Slack has said no to this one thing. A refused token is no such refusal: it stops everything, like an outage. */
export function isRefusal(error: unknown): error is StepError & { untouched: true } {
  return error instanceof StepError && error.untouched && error.retryAfterMs === 0 && error.code !== BAD_TOKEN;
}

export function hasCause(error: unknown, ...causes: string[]): error is StepError {
  return error instanceof StepError && causes.includes(error.code);
}
