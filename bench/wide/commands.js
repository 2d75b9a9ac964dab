import assert from "node:assert/strict";
import { sheet } from "../orders.js";
import { configure, seen, textOf, withServer } from "../server.js";
import { command, job, watching } from "./harness.js";

const REFUND = { workflows: { refund: { review: { approvers: ["U0BEN"] } } } };

async function printing(pattern, ...args) {
  const { stdout, figures } = await command(...args);
  assert.match(stdout, pattern);
  return figures;
}

async function listing(trial) {
  await job("leaveWaiting", trial);
  return {
    "--help": await printing(/runs list/, trial, "--help"),
    "runs list": await printing(/waiting/, trial, "runs", "list"),
  };
}

async function showing(trial) {
  await job("reviseOnly", trial);
  const [{ id }] = JSON.parse((await command(trial, "runs", "list", "--json")).stdout);
  return printing(/waiting/, trial, "runs", "show", id);
}

async function audit(trial) {
  await job("fillAudit", trial);
  const sealing = await job("seal", trial);
  const { figures } = await command(trial, "audit", "export", "--output", "audit.jsonl");
  const verified = await command(trial, "audit", "verify", "audit.jsonl", "--json");
  assert.ok(JSON.parse(verified.stdout).entries >= trial.size);
  return { "seal and verify, library": sealing, export: figures, "verify the file": verified.figures };
}

/** In the server, where an import could hold up acks. `npm run bench -- orders` has the other ways. */
function orders(trial) {
  const { cwd, size } = trial;
  configure(cwd, REFUND);
  return withServer({ cwd }, async (server) => {
    const [{ slack }, channel] = [server, server.slack.directChannel("U0BEN")];
    const content = sheet(size, 7919);
    const figures = await watching(server, trial, async () => {
      await slack.as("U0BEN").share(channel, "", { name: "orders.csv", content });
      const isDone = () => slack.messages(channel).some((message) => textOf(message).includes("Imported"));
      await seen(slack, "the import's report", isDone, 600_000);
    });
    await printing(/4990/, trial, "orders", "show", `ORD-${size - 1}`);
    return figures;
  });
}

export const COMMANDS = {
  cold: { sizes: [1000, 10_000], unit: "runs", run: listing },
  "runs-show": { sizes: [20, 200], unit: "revisions", run: showing },
  audit: { sizes: [100_000, 1_000_000], unit: "entries", run: audit },
  orders: { sizes: [100_000, 1_000_000], unit: "rows", run: orders },
};
