import type { IncomingMessage } from "node:http";
import readRawBody from "raw-body";
import { Problem } from "./problem.js";

/** Room for the longest text with every character escaped, as some JSON writers do. */
export const BODY_LIMIT = 4 * 1024 * 1024;

/** Whatever its content type says, since `curl -d` calls everything a form. No body at all reads as `{}`. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const length = request.headers["content-length"];
  const bytes = await readRawBody(request, { length, limit: BODY_LIMIT }).catch((error) => {
    // The answer goes out at once, and the rest is thrown away as it comes, so that the client can read it.
    request.resume();
    throw error.status === 413
      ? new Problem(413, "too-large", `A body can have ${BODY_LIMIT} bytes at most.`)
      : new Problem(400, "malformed", "The body was cut off.");
  });
  try {
    return bytes.length === 0 ? {} : JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw new Problem(400, "malformed", "The body is not JSON in UTF-8.");
  }
}
