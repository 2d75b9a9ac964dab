import { blocks } from "./manual.js";

/** The manual's commands that its own test does not run. They are still checked by `bash -n`. */
const NOT_RUN = [
  [
    /^(?:cd \/opt\/|useradd |chown |cp deploy\/|systemctl |runuser )/,
    "Needs root and systemd, and changes the machine",
  ],
  [/^docker /, "Needs a Docker daemon"],
  [/^npm (?:ci|install)\b/, "Installs from the registry, as .ci/run and package.test.ts do"],
];

/** Too slow, or run by .ci/run. Their names and options are checked against their source. */
export const SCRIPT = /^(?:npm (?:run|test|start)\b|node |npx (?:vitest|biome|tsc)\b)/;

/** Nothing else is ever run, so that a new line in the manual cannot harm the machine that tests it. */
const RUN = /^(?:(?:printf '[^']*' \| )?(?:npx )?(?:\/path\/to\/)?countersign |curl |export COUNTERSIGN_)/;

export const withoutVariables = (line) => line.replace(/^(?:[A-Z_]+=\S+ +)+/, "");

function treatmentOf(line) {
  const command = withoutVariables(line);
  if (NOT_RUN.some(([pattern]) => pattern.test(command))) return "excused";
  if (SCRIPT.test(command)) return "script";
  return RUN.test(command) ? "run" : "unknown";
}

/** Each command of each shell block, in the order of its page. */
export const shellLines = blocks("sh").flatMap(({ page, text }) =>
  text
    .replace(/\\\n\s*/g, "")
    .split("\n")
    .map((line) => line.replace(/(?:^| +)# .*/, "").trim())
    .filter(Boolean)
    .map((line) => ({ page, line, treatment: treatmentOf(line) })),
);
