import { existsSync, statfsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`src/${path}`, import.meta.url));

/** These change what a process can set up only once: the OpenTelemetry SDK, and the Yahoo client's sign-in. */
const ISOLATED = ["test/telemetry/*.test.ts", "test/examples.test.ts", "test/research/sign-in.test.ts"];

/** The unit tests' databases sync every commit, which costs nothing in memory. A container may have too little of it. */
const MEMORY = "/dev/shm";
const { bavail = 0, bsize = 0 } = existsSync(MEMORY) ? statfsSync(MEMORY) : {};
const env: Record<string, string> = bavail * bsize > 2 ** 30 ? { TMPDIR: MEMORY } : {};

export default defineConfig({
  resolve: {
    alias: [
      { find: /^countersign$/, replacement: source("index.ts") },
      { find: /^countersign\/markdown$/, replacement: source("markdown/index.ts") },
      { find: /^countersign\/testing$/, replacement: source("testing/index.ts") },
    ],
  },
  test: {
    unstubEnvs: true,
    unstubGlobals: true,
    restoreMocks: true,
    // The default is one second, which a busy machine can spend on anything.
    expect: { poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/service/**", "test/browser/**", "test/postgres/**", ...ISOLATED],
          // Loading the modules afresh for each file would take longer than the tests.
          isolate: false,
          env,
          testTimeout: 30_000,
        },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED, testTimeout: 30_000 } },
      {
        extends: true,
        test: {
          name: "postgres",
          include: [
            "test/{postgres,runtime,slack,http,audit,refund}/*.test.ts",
            "test/limits/{models,interfaces}.test.ts",
            "test/store/{store,numbers}.test.ts",
            "test/cli/runs.test.ts",
            "test/service/{audit-forget,refund-import,refund-paying,slices}.test.ts",
          ],
          globalSetup: "test/postgres/setup.ts",
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        extends: true,
        test: { name: "service", include: ["test/service/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 },
      },
      {
        extends: true,
        test: { name: "browser", include: ["test/browser/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 },
      },
    ],
  },
});
