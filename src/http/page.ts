import { join } from "node:path";
import express, { type RequestHandler } from "express";
import { PACKAGE_ROOT } from "./package-root.js";

const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
};

/** Serves the browser app built from a folder. It can load nothing from elsewhere, and the headers cover what follows. */
export function servePage(folder: string): RequestHandler {
  const files = express.static(join(PACKAGE_ROOT, "dist", folder));
  return (request, response, next) => files(request, response.set(SECURITY_HEADERS), next);
}
