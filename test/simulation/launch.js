import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { GUARDS } from "./guards.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Takes a guard out of the bundle. The source stays as it is. */
function removing(name) {
  if (!Object.hasOwn(GUARDS, name))
    throw new Error(`There is no guard "${name}". There are: ${Object.keys(GUARDS).join(", ")}.`);
  const { file, find, put } = GUARDS[name];
  const source = readFileSync(join(ROOT, file), "utf8");
  const contents = source.replace(find, put);
  if (contents === source)
    throw new Error(`${file} no longer has ${find}. Update "${name}" in test/simulation/guards.js.`);
  const load = ({ path }) => (path === join(ROOT, file) ? { contents, loader: "ts" } : undefined);
  return { name, setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) };
}

/** Bundles the simulation with the product's source, and runs it in a process of its own. */
export async function launch(args, { without, stdout = "inherit" } = {}) {
  const plugins = without ? [removing(without)] : [];
  const folder = mkdtempSync(join(tmpdir(), "countersign-bundle-"));
  try {
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
    const outfile = join(folder, "simulation.mjs");
    await build({
      absWorkingDir: ROOT,
      entryPoints: ["test/simulation/main.ts"],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      packages: "external",
      alias: { countersign: "./src/index.ts", "countersign/markdown": "./src/markdown/index.ts" },
      define: { "import.meta.url": JSON.stringify(pathToFileURL(join(ROOT, "package.json")).href) },
      // A module that loads in real time would let simulated time run ahead of it.
      supported: { "dynamic-import": false },
      banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
      plugins,
    });
    // No key, address or proxy of the caller's reaches it.
    const { TMPDIR, NODE_OPTIONS } = process.env;
    const env = { TZ: "UTC", TMPDIR, NODE_OPTIONS };
    const child = spawn(process.execPath, ["--max-semi-space-size=64", outfile, ...args], {
      env,
      stdio: ["ignore", stdout, "inherit"],
    });
    const [output, [status]] = await Promise.all([child.stdout && text(child.stdout), once(child, "close")]);
    return { status: status ?? 1, output };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The failures, a digest of each history's trace, and the coverage counts. */
export async function simulate({ seed = 1, histories, without }) {
  const { output } = await launch([`--seed=${seed}`, `--histories=${histories}`, "--json"], {
    without,
    stdout: "pipe",
  });
  return JSON.parse(output);
}
