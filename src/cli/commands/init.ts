import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { readArguments } from "../arguments.js";
import { PACKAGE, PACKAGE_ROOT } from "../package.js";
import { type Command, print } from "../shell.js";
import { readTextFile } from "../text-file.js";

/** Each file, and the one in the package that it is copied from. npm would leave a .gitignore out of the package. */
const TEMPLATES = {
  "countersign.yml": "templates/countersign.yml",
  ".env": ".env.example",
  ".gitignore": "templates/gitignore",
  "tsconfig.json": "templates/tsconfig.json",
  "workflows/announce.ts": "templates/workflows/announce.ts",
  "workflows/announce.test.ts": "templates/workflows/announce.test.ts",
};

const TEST_TOOLS = ["vitest", "typescript", "@types/node"];

export const init: Command = async (args, { cwd, stdout }) => {
  readArguments(args, {});
  const hadPackage = existsSync(join(cwd, "package.json"));
  const copies = Object.entries(TEMPLATES).map(([name, from]) => [
    name,
    readFileSync(join(PACKAGE_ROOT, from), "utf8"),
  ]);
  const files: Record<string, string> = { "package.json": packageJson(), ...Object.fromEntries(copies) };
  for (const [name, text] of Object.entries(files)) {
    print(stdout, create(cwd, name, text) ? `Created  ${name}` : `Kept     ${name}`);
  }
  if (!/^\/?\*?\.env\*?\s*$/m.test(readTextFile(cwd, ".gitignore") ?? "")) {
    print(stdout, "", "Add .env and data/ to your .gitignore: they will hold your tokens and drafts.");
  }
  print(
    stdout,
    "",
    "Next:",
    hadPackage
      ? `  npm install --save-dev ${versionsOf(TEST_TOOLS)
          .map((tool) => tool.join("@"))
          .join(" ")}`
      : "  npm install",
    "  npx countersign start                     the sandbox, which reloads workflows/ as you save",
    "  npx countersign run announce our launch   the same workflow in this terminal",
    "  npx vitest run                            its test",
  );
  return 0;
};

function create(cwd: string, name: string, text: string): boolean {
  const path = join(cwd, name);
  if (existsSync(path)) return false;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx", mode: name === ".env" ? 0o600 : 0o666 });
    return true;
  } catch (cause) {
    throw new CountersignError("cannot-write", `${name} cannot be written: ${messageOf(cause)}`, { cause });
  }
}

function versionsOf(packages: string[]): string[][] {
  const versions = { ...PACKAGE.dependencies, ...PACKAGE.devDependencies };
  return packages.map((name) => [name, versions[name]?.replace(/^\^(\d+).*/, "$1") ?? "latest"]);
}

function packageJson(): string {
  const contents = {
    private: true,
    type: "module",
    scripts: { start: "countersign start", test: "vitest run" },
    // Without a package.json, Countersign is not installed here. The folder gets the very copy that is running.
    dependencies: { countersign: `file:${PACKAGE_ROOT}`, ...Object.fromEntries(versionsOf(["zod"])) },
    devDependencies: Object.fromEntries(versionsOf(TEST_TOOLS)),
    allowScripts: { "better-sqlite3": true },
  };
  return `${JSON.stringify(contents, null, 2)}\n`;
}
