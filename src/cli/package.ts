import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export { PACKAGE_ROOT } from "../http/package-root.js";

export const PACKAGE: { version: string } & Record<"dependencies" | "devDependencies", Record<string, string>> =
  require("countersign/package.json");

/** The bundled workflows' subcommands. The build lists them here, so that `--help` need not load any workflow. */
export const BUNDLED_HELP = "dist/subcommands.txt";
