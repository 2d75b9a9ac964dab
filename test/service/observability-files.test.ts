import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { prometheusFolder, STACK, shipped } from "./support/observability.js";
import { execute } from "./support/process.js";

const { services } = shipped("compose.yml");
const sources = Object.fromEntries(
  shipped("grafana/datasources/datasources.yml").datasources.map((source) => [source.uid, source]),
);

describe("promtool", () => {
  test.each(["check config prometheus.yml", "test rules alerts.test.yml"])("%s", async (line) => {
    const result = await execute(["promtool", ...line.split(" ")], { cwd: prometheusFolder("a token") });
    expect(result, result.stdout + result.stderr).toMatchObject({ code: 0 });
  });

  test("is shown each alert both firing and quiet", () => {
    const cases = shipped("prometheus/alerts.test.yml").tests.flatMap((each) => each.alert_rule_test);
    for (const { alert } of shipped("prometheus/alerts.yml").groups.flatMap(({ rules }) => rules)) {
      const firing = cases.filter(({ alertname }) => alertname === alert).map((each) => each.exp_alerts.length > 0);
      expect(new Set(firing), alert).toEqual(new Set([true, false]));
    }
  });
});

describe("compose.yml", () => {
  const check = (password) =>
    execute(["docker-compose", "--file", "compose.yml", "config", "--quiet"], {
      cwd: STACK,
      env: { GRAFANA_PASSWORD: password },
    });

  test("passes Compose's check, but only with a password for Grafana", async () => {
    const [given, empty] = [await check("a password"), await check("")];
    expect(given, given.stderr).toMatchObject({ code: 0 });
    expect([empty.code, empty.stderr]).toEqual([1, expect.stringContaining("Set GRAFANA_PASSWORD")]);
  });

  test.each(Object.keys(services))("pins %s, mounts files that exist, and keeps it on loopback", (name) => {
    const { image, volumes, ports = [], network_mode, command, environment } = services[name];
    expect(image).toMatch(/:v?\d+\.\d+\.\d+$/);
    const mounted = volumes.filter((volume) => volume.startsWith(".")).map((volume) => volume.split(":")[0]);
    expect(mounted.filter((path) => !existsSync(`${STACK}/${path}`))).toEqual([]);
    const listening = command?.find((flag) => flag.startsWith("--web.listen-address="))?.split("=")[1];
    const addresses = network_mode === "host" ? [listening ?? environment.GF_SERVER_HTTP_ADDR] : ports;
    for (const address of addresses) expect(address).toMatch(/^127\.0\.0\.1(:|$)/);
  });

  test("git ignores the token", async () => {
    expect((await execute(["git", "check-ignore", "prometheus/metrics-token"], { cwd: STACK })).code).toBe(0);
  });
});

// Debian packages none of the Collector, Tempo, Loki and Grafana, so their files are only checked against each other.
describe("wiring", () => {
  const lokiPort = shipped("loki.yml").server.http_listen_port;
  const tempo = shipped("tempo.yml");

  test("the Collector sends traces and logs to where Tempo and Loki listen", () => {
    const { service, ...parts } = shipped("collector.yml");
    for (const [kind, names] of Object.values(service.pipelines).flatMap(Object.entries)) {
      expect(Object.keys(parts[kind])).toEqual(expect.arrayContaining(names));
    }
    const endpoints = (signal) => service.pipelines[signal].exporters.map((name) => parts.exporters[name].endpoint);
    expect(endpoints("traces")).toEqual([
      tempo.distributor.receivers.otlp.protocols.grpc.endpoint.replace("0.0.0.0", "tempo"),
    ]);
    expect(endpoints("logs")).toEqual([`http://loki:${lokiPort}/otlp`]);
  });

  test("Grafana reaches each data source, and links logs and traces both ways", () => {
    const host = (uid) => new URL(sources[uid].url).host;
    expect(services.loki.ports).toEqual([`${host("loki")}:${lokiPort}`]);
    expect(services.tempo.ports).toEqual([`${host("tempo")}:${tempo.server.http_listen_port}`]);
    expect(services.prometheus.command).toContain(`--web.listen-address=${host("prometheus")}`);
    expect(sources[sources.loki.jsonData.derivedFields[0].datasourceUid].type).toBe("tempo");
    expect(sources[sources.tempo.jsonData.tracesToLogsV2.datasourceUid].type).toBe("loki");
    const panels = shipped("grafana/dashboards/countersign.json").panels.filter(({ type }) => type !== "row");
    for (const { title, datasource } of panels) expect(sources[datasource.uid], title).toMatchObject(datasource);
  });
});
