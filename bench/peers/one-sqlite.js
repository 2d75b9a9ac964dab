// The product's copy of better-sqlite3 is built for the Node that installed it. This one is built for the peers'.
import { registerHooks } from "node:module";

const url = import.meta.resolve("better-sqlite3");

registerHooks({
  resolve: (specifier, context, next) =>
    specifier === "better-sqlite3" ? { url, shortCircuit: true } : next(specifier, context),
});
