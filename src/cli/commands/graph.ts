import { toDot, toMermaid } from "../../workflow/diagram.js";
import { FLAG, readArguments } from "../arguments.js";
import { loadConfig } from "../config.js";
import { type Command, print } from "../shell.js";
import { loadWorkflows, workflowNamed } from "../workflows.js";

export const graph: Command = async (args, shell) => {
  const { name, dot } = readArguments(args, { dot: FLAG }, ["name"]);
  const config = loadConfig(shell);
  const workflow = workflowNamed(name, await loadWorkflows(shell.cwd, config), config);
  print(shell.stdout, (dot ? toDot : toMermaid)(workflow.graph).trimEnd());
  return 0;
};
