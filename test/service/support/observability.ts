import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { tempDir } from "../../support/runtime.js";
import { ROOT } from "./process.js";

export const STACK = `${ROOT}deploy/observability`;

/** One of the stack's YAML or JSON files. */
export const shipped = (path) => parse(readFileSync(`${STACK}/${path}`, "utf8"));

export const dashboardQueries = (source) =>
  shipped("grafana/dashboards/countersign.json")
    .panels.filter(({ datasource }) => datasource?.uid === source)
    .flatMap(({ title, targets }) => targets.map(({ expr }) => ({ title, expr })));

/** A copy of the folder that Prometheus is given, with a token where an operator would put it. */
export function prometheusFolder(token) {
  const folder = tempDir();
  cpSync(`${STACK}/prometheus`, folder, { recursive: true });
  writeFileSync(`${folder}/metrics-token`, token);
  return folder;
}
