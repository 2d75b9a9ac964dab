import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { ENDPOINTS } from "../../src/http/app.js";
import { countersign, folderWith } from "../cli/support.js";
import { DEPLOY, eventsOf, testApi } from "./support.js";

const BODIES = {
  requestReview: DEPLOY,
  submitVersion: DEPLOY,
  startRun: { workflow: "draft" },
  resumeRun: { from: 0 },
};
const ROUTES = [...ENDPOINTS, { name: "mcp", method: "post", path: "/mcp", body: true }];

const hit = (caller, { name, method, path }, id, body = BODIES[name]) =>
  caller.call(method.toUpperCase(), path.replace(":id", id).replace(":version", "2"), body);

test("every route refuses no token, an unknown one and a revoked one", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  expect((await t.cli("tokens revoke ci")).code).toBe(0);
  for (const route of ROUTES) {
    for (const caller of [t.withToken(), t.withToken("cs_unknown"), t.ci]) {
      const { status, headers, body } = await hit(caller, route, id);
      expect([route.name, status, body.status]).toEqual([route.name, 401, 401]);
      expect([headers.get("content-type"), headers.get("www-authenticate")]).toEqual([
        "application/problem+json",
        "Bearer",
      ]);
    }
  }
  expect(await t.runtime.listRuns()).toMatchObject([{ status: "waiting" }]);
});

test("every route needs its scope", async () => {
  const t = await testApi();
  const lacking = { runs: await t.caller("asker", ["reviews"]), reviews: await t.caller("starter", ["runs"]) };
  for (const route of ENDPOINTS)
    expect([route.name, (await hit(lacking[route.scope], route, "any")).status]).toEqual([route.name, 403]);
  expect((await lacking.reviews.post("/runs", { workflow: "approval", input: DEPLOY })).status).toBe(403);
});

test("on every route, another caller's run is as one that does not exist, except to an admin", async () => {
  const t = await testApi();
  const [id, other, admin] = [await t.ci.ask(), await t.caller("other"), await t.caller("root", ["admin"])];
  await t.reply(t.ben, t.reviewCard(), "shorter");
  for (const route of ENDPOINTS.filter(({ path }) => path.includes(":id"))) {
    const [theirs, missing] = [await hit(other, route, id), await hit(other, route, "missing")];
    expect([route.name, theirs.status]).toEqual([route.name, 404]);
    expect(JSON.stringify(theirs.body).replace(id, "missing")).toBe(JSON.stringify(missing.body));
  }
  await t.after(2 * 86_400_000);
  for (const query of ["", "status=waiting", "workflow=approval", "stalled=true"]) {
    expect((await other.read(`/runs?${query}`)).runs).toEqual([]);
    expect((await admin.read(`/runs?${query}`)).runs).toMatchObject([{ id, requester: "token:ci" }]);
  }
  expect((await admin.submit(id, 2, DEPLOY)).body.code).toBe("not-the-requester");
});

test("a program's answer never counts, even as the requester or a named approver", async () => {
  const t = await testApi({ review: { selfApproval: true, approvers: ["token:ci", "U0BEN"] } });
  const id = await t.ci.start();
  for (const said of [
    { decision: "approve" },
    { decision: "edit", text: "Mine." },
    { decision: "revise", feedback: "More." },
  ])
    expect(await t.runtime.respond(`${id}.1`, { ...said, by: "token:ci" })).toMatchObject({ reason: "not-entitled" });
  await expect(t.runtime.supply(id, "yes", { by: "token:ci" })).rejects.toThrow("not waiting for its caller");
});

test("revoking a token ends its long-polls and streams, and nobody else's", async () => {
  const t = await testApi();
  const [id, admin] = [await t.ci.ask(), await t.caller("root", ["admin"])];
  const [poll, adminsPoll] = [t.ci, admin].map((caller) => caller.get(`/reviews/${id}?wait=60`));
  const stream = eventsOf(await t.ci.follow(id));
  await t.holding(3);
  await t.cli("tokens revoke ci");
  await t.after(1000);
  expect((await poll).status).toBe(401);
  expect((await stream).at(-1).type).toBe("request.opened");
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect((await adminsPoll).body.status).toBe("approved");
});

test("malformed bodies and parameters get a 4xx that says why", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  for (const route of ROUTES.filter(({ body }) => body)) {
    for (const body of ["{", "[1]", "null", '{"stray":1}']) {
      const { status } = await hit(t.ci, route, id, body);
      expect([route.name, Math.floor(status / 100)]).toEqual([route.name, 4]);
    }
  }
  for (const path of [
    "/runs?limit=0",
    "/runs?cursor=x",
    "/runs?state=waiting",
    "/runs/%ff",
    `/reviews/${id}?wait=soon`,
  ])
    expect([path, (await t.ci.get(path)).status]).toEqual([path, 400]);
  const deep = `{"workflow":"draft","input":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  expect((await t.ci.post("/runs", deep, { "idempotency-key": "k" })).status).toBe(422);
  expect((await t.ci.post("/runs", { workflow: "draft", input: {} })).body.detail).toContain("topic");
  expect((await t.ci.post("/reviews", { title: " " })).body.detail).toContain("title");
  expect((await t.ci.get("/nothing")).body.code).toBe("no-such-route");
});

test("MCP takes no batch, which could ask for any number of answers at once", async () => {
  const t = await testApi();
  const batch = [1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "tools/list" }));
  const { body } = await t.ci.post("/mcp", batch, { accept: "application/json, text/event-stream" });
  expect(body.code).toBe("no-batches");
});

test("an oversized body gets its 413 before it has all been sent", async () => {
  const t = await testApi();
  for (const { method, path } of ROUTES.filter(({ body }) => body)) {
    for (const length of [{ "content-length": 5_000_000 }, {}]) {
      const url = t.url + (path === "/mcp" ? path : `/api/v1${path.replace(/:\w+/g, "2")}`);
      const sending = request(url, { method, headers: { authorization: `Bearer ${t.ci.token}`, ...length } });
      sending.write(" ".repeat(length["content-length"] ? 1 : 4_200_000));
      const [response] = await once(sending, "response");
      expect([path, response.statusCode]).toEqual([path, 413]);
      sending.destroy();
    }
  }
});

test("the OpenAPI document is valid, and has every route", async () => {
  const t = await testApi();
  const document = await t.withToken().read("/openapi.json");
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  expect(Object.values(document.paths).flatMap(Object.values)).toHaveLength(ENDPOINTS.length);
  const { requestBody } = document.paths["/api/v1/reviews"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["title"]);
});

test("tokens are made before the first start, stored as hashes, listed, revoked and audited", async () => {
  const place = { cwd: folderWith(), env: { DATABASE_URL: "runs.db" } };
  const cli = (line) => countersign(line, place);
  const { stdout } = await cli("tokens create deploy-bot --scope reviews");
  expect(stdout).toMatch(/^cs_[\w-]{43}\n$/);
  expect(readFileSync(`${place.cwd}/runs.db`).includes(stdout.trim())).toBe(false);
  expect(JSON.parse((await cli("tokens list --json")).stdout)).toMatchObject([
    { name: "deploy-bot", scopes: ["reviews"] },
  ]);
  expect((await cli("tokens create deploy-bot")).stderr).toContain("already a token");
  expect((await cli("tokens create <@U0BEN>")).code).toBe(1);
  expect((await cli("tokens create x --scope approve")).code).toBe(2);
  await cli("tokens revoke deploy-bot");
  expect((await cli("tokens list")).stdout).toContain("closed");
  expect((await cli("audit export")).stdout).toMatch(/token\.created[\s\S]*token\.revoked/);
});
