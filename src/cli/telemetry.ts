import type { RequestListener } from "node:http";
import { DiagLogLevel, diag } from "@opentelemetry/api";
import type { MetricReader, PushMetricExporter } from "@opentelemetry/sdk-metrics";
import type { Logger } from "../runtime/options.js";
import { SCOPE } from "../telemetry/metrics.js";
import { exportersOf, startSdk } from "../telemetry/sdk.js";
import { badVariable } from "./environment.js";

const COMPLAIN_EVERY = 60_000;
/** pino's levels, from 10 to 60, as OpenTelemetry names them. Its own numbers go from 1 in steps of four. */
const SEVERITIES = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];

const METRIC_EXPORTERS = new Map<string, () => Promise<{ OTLPMetricExporter: new () => PushMetricExporter }>>([
  ["http/protobuf", () => import("@opentelemetry/exporter-metrics-otlp-proto")],
  ["http/json", () => import("@opentelemetry/exporter-metrics-otlp-http")],
  ["grpc", () => import("@opentelemetry/exporter-metrics-otlp-grpc")],
]);

export interface ServerTelemetry {
  /** Answers Prometheus, if it is among the exporters. */
  scrape?: RequestListener;
  stop(): Promise<void>;
}

export async function startServerTelemetry(log: Logger): Promise<ServerTelemetry> {
  complainTo(log);
  const exporters = exportersOf("METRICS");
  if (!exporters.includes("prometheus")) return startSdk({});

  // The SDK would open a port of its own for Prometheus, with no token. With one reader of ours, all must be ours.
  const { PrometheusExporter } = await import("@opentelemetry/exporter-prometheus");
  const prometheus = new PrometheusExporter({ preventServerStart: true });
  const pushing = exporters.includes("otlp") ? [await otlpReader()] : [];
  const { stop } = await startSdk({ metricReaders: [prometheus, ...pushing] });
  return { stop, scrape: (request, response) => prometheus.getMetricsRequestHandler(request, response) };
}

/** Hands pino's lines to OpenTelemetry, if logs are exported. */
export async function logForwarder(): Promise<((line: string) => void) | undefined> {
  if (exportersOf("LOGS").length === 0) return undefined;
  const { logs } = await import("@opentelemetry/api-logs");
  return (line) => {
    // The record has the active span's ids anyway, and its resource has the host.
    const {
      level,
      time,
      msg,
      pid: _pid,
      hostname: _host,
      trace_id: _trace,
      span_id: _span,
      ...attributes
    } = JSON.parse(line);
    const rank = level / 10 - 1;
    const severity = { severityNumber: rank * 4 + 1, severityText: SEVERITIES[rank] };
    logs.getLogger(SCOPE).emit({ ...severity, timestamp: new Date(time), body: msg, attributes });
  };
}

async function otlpReader(): Promise<MetricReader> {
  const { env } = process;
  const protocol = env.OTEL_EXPORTER_OTLP_METRICS_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  const load = METRIC_EXPORTERS.get(protocol.trim());
  if (!load)
    throw badVariable(`OTEL_EXPORTER_OTLP_PROTOCOL must be one of ${[...METRIC_EXPORTERS.keys()].join(", ")}.`);
  const { PeriodicExportingMetricReader } = await import("@opentelemetry/sdk-metrics");
  const exportIntervalMillis = Math.max(0, Number(env.OTEL_METRIC_EXPORT_INTERVAL)) || undefined;
  return new PeriodicExportingMetricReader({ exporter: new (await load()).OTLPMetricExporter(), exportIntervalMillis });
}

/** The SDK fails in silence. Its own words stay out, since they can quote a collector's answer. */
function complainTo(log: Logger): void {
  let last = 0;
  function error(): void {
    if (Date.now() - last < COMPLAIN_EVERY) return;
    last = Date.now();
    log.warn({}, "Telemetry could not be exported. Check the collector; OTEL_LOG_LEVEL=error shows why");
  }
  const ignore = (): void => {};
  diag.setLogger({ error, warn: ignore, info: ignore, debug: ignore, verbose: ignore }, DiagLogLevel.ERROR);
}
