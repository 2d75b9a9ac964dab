import { setTimeout as delay } from "node:timers/promises";
import type { NodeSDKConfiguration } from "@opentelemetry/sdk-node";
import { variable } from "../workflow/env.js";
import { CountersignError } from "../workflow/errors.js";

/** A collector that is down or slow holds a shutdown up no longer than this. */
const LAST_EXPORT_MS = 1000;

interface Started {
  stop(): Promise<void>;
}

const EXPORTERS = {
  TRACES: ["otlp", "console", "zipkin", "none"],
  METRICS: ["otlp", "console", "prometheus", "none"],
  LOGS: ["otlp", "console", "none"],
};

/** Left alone, the SDK would send every signal that has no setting to localhost. */
export function exportersOf(signal: keyof typeof EXPORTERS): string[] {
  const setting = (name: string): string | undefined => variable(process.env, `OTEL_${name}`);
  if (setting("SDK_DISABLED")?.toLowerCase() === "true") return [];
  const endpoint = setting(`EXPORTER_OTLP_${signal}_ENDPOINT`) ?? setting("EXPORTER_OTLP_ENDPOINT");
  const names = setting(`${signal}_EXPORTER`)?.split(/\s*,\s*/) ?? (endpoint ? ["otlp"] : []);
  if (!names.every((name) => EXPORTERS[signal].includes(name)))
    throw new CountersignError(
      "config",
      `OTEL_${signal}_EXPORTER takes one or more of ${EXPORTERS[signal].join(", ")}.`,
    );
  return names.includes("none") ? [] : names;
}

export async function startSdk(overrides: Partial<NodeSDKConfiguration>): Promise<Started> {
  const [traces, metrics, logs] = (["TRACES", "METRICS", "LOGS"] as const).map((each) => exportersOf(each).length > 0);
  if (!traces && !metrics && !logs) return { stop: async () => {} };

  const { NodeSDK } = await import("@opentelemetry/sdk-node");
  const { defaultResource, envDetector, hostDetector, resourceFromAttributes } = await import(
    "@opentelemetry/resources"
  );
  const sdk = new NodeSDK({
    resource: defaultResource().merge(resourceFromAttributes({ "service.name": "countersign" })),
    // The default detectors also export the command line, which may hold a topic or a secret.
    resourceDetectors: process.env.OTEL_NODE_RESOURCE_DETECTORS ? undefined : [envDetector, hostDetector],
    ...(!traces && { spanProcessors: [] }),
    ...(!metrics && { metricReaders: [] }),
    ...(!logs && { logRecordProcessors: [] }),
    ...overrides,
  });
  sdk.start();
  return {
    stop: () => Promise.race([sdk.shutdown().catch(() => {}), delay(LAST_EXPORT_MS, undefined, { ref: false })]),
  };
}
