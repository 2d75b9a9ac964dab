import { createRequire } from "node:module";
import { dirname } from "node:path";

/** Countersign's own package, wherever it is installed. */
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("countersign/package.json"));
