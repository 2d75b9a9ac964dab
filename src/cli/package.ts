import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

/** Countersign's own package, wherever it is installed. */
export const PACKAGE_ROOT = dirname(require.resolve("countersign/package.json"));
export const PACKAGE: { version: string } & Record<"dependencies" | "devDependencies", Record<string, string>> =
  require("countersign/package.json");

/** The bundled workflows' subcommands. The build lists them here, so that `--help` need not load any workflow. */
export const BUNDLED_HELP = "dist/subcommands.txt";
