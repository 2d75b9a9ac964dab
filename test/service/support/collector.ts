import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serve } from "../../../src/http/server.js";

const flat = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
const withFlatAttributes = (item) => ({ ...item, attributes: flat(item.attributes) });

/** Receives OTLP over HTTP, as JSON. With `hangs`, it takes requests and never answers. */
export async function collector({ hangs = false } = {}) {
  const bodies = [];
  const { url, close } = await serve({ host: "127.0.0.1", port: 0 }, async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body) bodies.push(body);
    if (!hangs) response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  onTestFinished(close);
  const all = (resources, scopes, items) =>
    bodies
      .flatMap((body) => JSON.parse(body)[resources] ?? [])
      .flatMap((resource) => resource[scopes])
      .flatMap((scope) => scope[items]);
  return {
    bodies,
    close,
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "50",
      OTEL_BLRP_SCHEDULE_DELAY: "50",
      OTEL_METRIC_EXPORT_INTERVAL: "200",
      OTEL_METRIC_EXPORT_TIMEOUT: "200",
    },
    spans: () => all("resourceSpans", "scopeSpans", "spans").map(withFlatAttributes),
    logs: () => all("resourceLogs", "scopeLogs", "logRecords").map(withFlatAttributes),
    /** The points of the latest export that had this metric. */
    points(name) {
      const metric = all("resourceMetrics", "scopeMetrics", "metrics").findLast((each) => each.name === name);
      return (metric?.histogram ?? metric?.gauge ?? metric?.sum)?.dataPoints.map(withFlatAttributes) ?? [];
    },
  };
}
