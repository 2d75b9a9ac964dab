import { forgetRuns } from "../../runtime/audit/index.js";
import { FLAG, misuse, parse } from "../arguments.js";
import { visit } from "../runs/visit.js";
import type { Shell } from "../shell.js";

export async function forgetAs(by: string, args: string[], shell: Shell): Promise<{ value: unknown; text: string }> {
  const { values, positionals } = parse(args, { json: FLAG, sandbox: FLAG });
  const ids = [...new Set(positionals)];
  if (ids.length === 0) throw misuse("ID is missing.");
  const { copies, unsentNotes } = await visit(shell, values, (_runtime, engine) => forgetRuns(engine, ids, by));
  const lines = [
    `The content of ${ids.join(", ")} is erased from the database's files.`,
    "Copies in Slack, in exports and in backups are not.",
    ...(copies.length > 0 ? [`Runs related by a resume still hold some of it: ${copies.join(", ")}.`] : []),
    ...(unsentNotes > 0
      ? [`Messages still waiting for Slack (${unsentNotes}) may quote it. Run this again once they are sent.`]
      : []),
  ];
  return { value: { forgotten: ids, copies, unsentNotes }, text: lines.join("\n") };
}
