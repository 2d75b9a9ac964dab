// Checks that imports point one way, those of types too. Usage: node scripts/check-imports.js [FOLDER]
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";

const LIBRARY = ["runtime", "orchestration", "agent"];

/** What each part of src/ may import. It may also import all that those may. */
const BELOW = {
  cli: ["slack", "http", "sandbox", "index.ts", "workflows"],
  slack: ["markdown", "runtime"],
  http: ["runtime", "agent"],
  sandbox: ["http", "ui"],
  console: ["http", "ui"],
  ui: [],
  testing: LIBRARY,
  "index.ts": ["orchestrations.ts"],
  "orchestrations.ts": LIBRARY,
  runtime: ["store", "review"],
  orchestration: ["agent"],
  agent: ["review", "telemetry"],
  store: ["review", "telemetry"],
  telemetry: ["workflow"],
  review: ["workflow"],
  workflow: [],
  markdown: [],
  // Written as a user's are: they know the package by its name alone.
  workflows: [],
};

/** Importing the library must not load these. */
const HEAVY = /^(?:@slack\/|openai|@opentelemetry\/sdk|pg$|bullmq$|express$)/;

const IMPORT =
  /^(?:import|export)(?<erased> type)? [^"';]*?\bfrom ["'](?<from>.+?)["']|^import ["'](?<bare>.+?)["']|(?:\bimport\(\s*|^declare module )["'](?<later>.+?)["']/gm;

const root = process.argv[2] ?? fileURLToPath(new URL("..", import.meta.url));
const files = ["src", "workflows"].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
    .filter((file) => /\.tsx?$/.test(file)),
);
const imports = new Map(files.map((file) => [file, importsOf(file)]));

function importsOf(file) {
  return [...readFileSync(join(root, file), "utf8").matchAll(IMPORT)].map(({ groups }) => {
    const name = groups.from ?? groups.bare ?? groups.later;
    const path = name.startsWith(".") ? posix.join(posix.dirname(file), name) : undefined;
    const target = path && (files.find((each) => each.replace(/\.tsx?$/, ".js") === path) ?? path);
    return { name, target, erased: Boolean(groups.erased), loads: !groups.erased && !groups.later };
  });
}

function partOf(file) {
  return file.split("/")[file.startsWith("src/") ? 1 : 0];
}

function mayImport(part, other) {
  return part === other || BELOW[part].some((next) => mayImport(next, other));
}

function* wrongDirections() {
  for (const [file, list] of imports) {
    const part = partOf(file);
    if (!BELOW[part]) {
      yield `${file} is in a part that scripts/check-imports.js does not know`;
      continue;
    }
    for (const { name, target } of list) {
      const allowed = target ? mayImport(part, partOf(target)) : part === "workflows" || !/^countersign\b/.test(name);
      if (!allowed) yield `${file} must not import ${target ?? name}`;
    }
  }
}

/** Within one part, types may name each other: a graph holds executors, and their context runs graphs. */
function* cycles(file, trail, done) {
  if (trail.includes(file)) yield `A cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`;
  else if (!done.has(file)) {
    const targets = new Set(imports.get(file)?.flatMap(({ target, erased }) => (target && !erased ? target : [])));
    for (const target of targets) yield* cycles(target, [...trail, file], done);
    done.add(file);
  }
}

function* heavyLoads() {
  const loaded = new Set(["src/index.ts", "src/testing/index.ts"]);
  for (const file of loaded) {
    for (const { name, target, loads } of imports.get(file) ?? []) {
      if (loads && target) loaded.add(target);
      else if (loads && HEAVY.test(name)) yield `Importing the library would load ${name}, through ${file}`;
    }
  }
}

const done = new Set();
const problems = [...wrongDirections(), ...files.flatMap((file) => [...cycles(file, [], done)]), ...heavyLoads()];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
