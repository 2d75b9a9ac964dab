import { createToken, revokeToken } from "../../http/tokens.js";
import { iso } from "../../runtime/reports/views.js";
import { listTokens, SCOPES, type Scope } from "../../store/tokens.js";
import { suggest } from "../../workflow/near-miss.js";
import { actionIn, FLAG, misuse, readArguments } from "../arguments.js";
import { operator, visit } from "../runs/visit.js";
import { type Command, print, printJson } from "../shell.js";

const create: Command = async (args, shell) => {
  const scopeOption = { type: "string", multiple: true } as const;
  const {
    name,
    sandbox,
    scope = ["reviews", "runs"],
  } = readArguments(args, { sandbox: FLAG, scope: scopeOption }, ["name"]);
  const scopes = [...new Set(scope.flatMap((each) => each.split(",")).map(scopeNamed))];
  // A token can be made before the first start.
  const secret = await visit(shell, { sandbox, installed: { workflows: [] } }, (_runtime, engine) =>
    createToken(engine, name, scopes, operator(shell)),
  );
  print(shell.stdout, secret);
  print(shell.stderr, `Created "${name}" with the scopes: ${scopes.join(", ")}. It will not be shown again.`);
  return 0;
};

const list: Command = async (args, shell) => {
  const options = readArguments(args, { sandbox: FLAG, json: FLAG });
  const stored = await visit(shell, options, (_runtime, { db }) => listTokens(db));
  const tokens = stored.map(({ name, scopes, createdAt }) => ({ name, scopes, createdAt: iso(createdAt) }));
  const lines = tokens.map(({ name, scopes, createdAt }) => `${createdAt}  ${name}  (${scopes.join(", ")})`);
  if (options.json) printJson(shell.stdout, tokens);
  else print(shell.stdout, lines.join("\n") || "There are no tokens, so the API is closed.");
  return 0;
};

const revoke: Command = async (args, shell) => {
  const { name, ...options } = readArguments(args, { sandbox: FLAG }, ["name"]);
  await visit(shell, options, (_runtime, engine) => revokeToken(engine, name, operator(shell)));
  print(shell.stdout, `"${name}" is revoked. Its runs go on, and a new token of that name would see them.`);
  return 0;
};

const ACTIONS = new Map(Object.entries({ create, list, revoke }));

export const tokens: Command = (words, shell) => {
  const [action, args] = actionIn("tokens", ACTIONS, words);
  return action(args, shell);
};

function scopeNamed(name: string): Scope {
  const scope = SCOPES.find((each) => each === name);
  if (!scope) throw misuse(`There is no scope "${name}". ${suggest(name, SCOPES)}`);
  return scope;
}
