import { z } from "zod";
import { awaitReview, cancelReview, requestReview, submitVersion } from "./approvals.js";
import { ById, type Endpoint, endpoint } from "./endpoint.js";
import { LONGEST_WAIT, NewReview, Review, Version } from "./review-schemas.js";
import { KeyHeader } from "./start.js";

const ON_REVIEWS = { scope: "reviews", result: Review } as const;

export const REVIEW_ENDPOINTS: readonly Endpoint[] = [
  endpoint({
    ...ON_REVIEWS,
    name: "requestReview",
    summary: "Post a card that asks people to approve a text",
    method: "post",
    path: "/reviews",
    headers: KeyHeader,
    body: NewReview,
    status: 201,
    handle: (call) => requestReview(call, call.body, call.headers["idempotency-key"]),
  }),
  endpoint({
    ...ON_REVIEWS,
    name: "getReview",
    summary: "Read a review, or wait for its answer",
    method: "get",
    path: "/reviews/:id",
    params: ById,
    query: z.strictObject({
      wait: z.coerce
        .number()
        .min(0)
        .default(0)
        .describe(`Seconds to wait while it is pending. More than ${LONGEST_WAIT} count as that.`),
    }),
    handle: (call) => awaitReview(call, call.params.id, call.query.wait),
  }),
  endpoint({
    ...ON_REVIEWS,
    name: "submitVersion",
    summary: 'After "revise", put the next version on the same card',
    method: "put",
    path: "/reviews/:id/versions/:version",
    params: ById.extend({ version: z.coerce.number().int().min(1) }),
    body: Version,
    handle: (call) => submitVersion(call, call.params.id, call.params.version, call.body),
  }),
  endpoint({
    ...ON_REVIEWS,
    name: "cancelReview",
    summary: "Withdraw a review",
    method: "post",
    path: "/reviews/:id/cancel",
    params: ById,
    handle: (call) => cancelReview(call, call.params.id),
  }),
];
