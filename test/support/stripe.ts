import express from "express";
import { listening } from "./listening.js";
import { stripeAccount } from "./stripe-account.js";

/**
 * A Stripe account on a loopback port. `before(call)` and `after(call)` run around each request. They can wait, and
 * `before` can return a status to fail with. If either returns "drop", the connection is cut.
 */
export async function localStripe(now = Date.now, listen = listening) {
  const stripe = Object.assign(stripeAccount(now), { calls: [], before: () => {}, after: () => {} });
  const app = express().use(express.urlencoded({ extended: true }), async (request, response) => {
    const call = { method: request.method, path: request.path, key: request.headers["idempotency-key"] };
    stripe.calls.push(call);
    const fault = await stripe.before(call);
    if (fault === "drop") return request.socket.destroy();
    const [status, body, headers = {}] = stripe.answer(request, fault);
    if ((await stripe.after(call)) === "drop") request.socket.destroy();
    else response.status(status).set(headers).json(body);
  });
  return Object.assign(stripe, { env: { STRIPE_SECRET_KEY: "sk_test_good", STRIPE_API_URL: await listen(app) } });
}
