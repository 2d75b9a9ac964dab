import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { buttonsOf, textOf } from "../../src/sandbox/slack/index.js";
import { dashboardQueries, prometheusFolder, shipped } from "./support/observability.js";
import { launch } from "./support/process.js";
import { GENERAL, workspace } from "./support/workspace.js";

const PATIENCE = { timeout: 40_000, interval: 200 };

/** A real Prometheus, with the shipped settings but for the target and the interval. Resolves with a way to query. */
async function startPrometheus(url, token) {
  const cwd = prometheusFolder(token);
  const config = shipped("prometheus/prometheus.yml");
  config.global.scrape_interval = "1s";
  config.scrape_configs[0].static_configs[0].targets = [new URL(url).host];
  writeFileSync(`${cwd}/prometheus.yml`, stringify(config));
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"];
  const server = launch(["prometheus", ...flags], { cwd });
  // Debian 12 has a version that logs the port it was given. 2.34 does not.
  const [, address] = await server.until(() => /msg="Listening on".* address=(\S+)\s/.exec(server.stderr));
  await server.until(() => server.stderr.includes("Server is ready"));
  return async (query) => {
    const answer = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    expect(answer, query).toMatchObject({ status: "success" });
    return answer.data.result.map(({ value }) => Number(value[1]));
  };
}

/** Leaves one more run completed, one waiting and one stalled, and meets a 429 on the way. */
async function work(w, round) {
  async function draft(ready) {
    const earlier = w.cards().map(({ ts }) => ts);
    await w.ana.command(GENERAL, "/draft our launch");
    return w.slack.until(() => w.cards().find((card) => !earlier.includes(card.ts) && ready(card)));
  }
  const reviewable = (card) => buttonsOf(card).some(({ label }) => label === "Approve");
  const limit = w.slack.fault("chat.update", { retryAfter: 1, times: 1 });
  await w.ben.click(await draft(reviewable), "Approve");
  await w.server.logged("Run completed", round);
  await w.slack.until(() => limit.hits);
  await draft(reviewable);
  w.holdModel().then((answer) => answer({ status: 400, message: "The model cannot take this." }));
  await draft((card) => textOf(card).includes("Stalled"));
}

test("Prometheus scrapes the app with a token, and has data for every query of the dashboard", async () => {
  const w = await workspace();
  const { stdout: token } = await w.cli("tokens create prometheus --scope metrics");
  await w.start({ OTEL_METRICS_EXPORTER: "prometheus" });
  expect(await w.status("/metrics")).toBe(401);
  const query = await startPrometheus(w.url, token);

  // A rate needs a series to grow between two scrapes.
  for (const round of [1, 2]) {
    await work(w, round);
    for (const total of [
      'countersign_run_duration_count{workflow="draft",outcome="completed"}',
      "countersign_reviews_waiting",
      "countersign_runs_stalled",
      'countersign_errors_total{source="model"}',
      'gen_ai_client_operation_duration_count{error_type!=""}',
      'countersign_slack_rate_limited_total{method="chat.update"}',
    ]) {
      await expect.poll(() => query(`sum(${total})`), { ...PATIENCE, message: total }).toEqual([round]);
    }
  }

  const queries = dashboardQueries("prometheus");
  expect(queries).not.toEqual([]);
  for (const { title, expr } of queries) {
    expect(expr, title).not.toContain("vector(");
    // A quantile of nothing is NaN, and a rate of nothing is 0. Only the outbox may rightly be empty.
    const isData = (value) => (expr.includes("outbox") ? value >= 0 : value > 0);
    const values = () => query(expr.replace(/\$__(rate_interval|range)/g, "5m"));
    await expect.poll(async () => (await values()).some(isData), { ...PATIENCE, message: title }).toBe(true);
  }

  // The rules' own tests make up their series, so they would not notice a metric being renamed.
  const rules = shipped("prometheus/alerts.yml").groups.flatMap((group) => group.rules);
  for (const { alert, expr } of rules) {
    for (const selector of expr.match(/\b(?:up|countersign_\w+|gen_ai_client_\w+)(?:\{.*?\})?/g)) {
      expect(await query(selector), `${alert}: ${selector}`).not.toEqual([]);
    }
  }
});
