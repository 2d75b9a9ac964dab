import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { MAIN } from "./server.js";

/** A client of the server's API, with a new token. */
export async function caller({ url, node }, name, scope) {
  const authorization = `Bearer ${(await node(MAIN, "tokens", "create", name, "--scope", scope)).stdout.trim()}`;
  const agent = new Agent({ keepAlive: true });
  return async (path, body, key) => {
    const headers = { authorization, "content-type": "application/json", ...(key && { "idempotency-key": key }) };
    const response = await new Promise((resolve, reject) =>
      request(`${url}/api/v1${path}`, { method: body ? "POST" : "GET", headers, agent }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body)),
    );
    assert.ok(response.statusCode < 300, `${path} gave ${response.statusCode}.`);
    return json(response);
  };
}
