import type { IncomingMessage } from "node:http";
import type { RequestHandler } from "express";

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Binding to loopback does not keep other websites out: a browser sends their requests here too. */
export function isLocal({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`);
}

/** Refuses a foreign Host (DNS rebinding) and a foreign Origin (a request made by another site). */
export const loopbackGuard: RequestHandler = (request, response, next) => {
  if (isLocal(request)) next();
  else response.status(403).type("text").send("The sandbox answers only its own page, on localhost.");
};
