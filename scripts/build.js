import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const path = (relative, base = import.meta.url) => fileURLToPath(new URL(relative, base));

rmSync(path("../dist"), { recursive: true, force: true });

// Run through Node, because on Windows the `tsc` on the PATH is a batch file that needs a shell.
const tsc = path("bin/tsc", import.meta.resolve("typescript/package.json"));
execFileSync(process.execPath, [tsc, "--project", path("..")], { stdio: "inherit" });

for (const [page, ...more] of [["src/sandbox/page"], ["src/console", "run/layout-worker.ts"]]) {
  await build({
    absWorkingDir: path(`../${page}`),
    entryPoints: ["index.html", "main.tsx", path("../src/ui/icon.svg"), ...more],
    entryNames: "[name]",
    outdir: path(`../dist/${page}`),
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
  });
}

const { BUNDLED_HELP } = await import("../dist/src/cli/package.js");
const { bundledListing } = await import("../dist/src/cli/workflows.js");
writeFileSync(path(`../${BUNDLED_HELP}`), await bundledListing());

chmodSync(path("../dist/src/cli/main.js"), 0o755);
