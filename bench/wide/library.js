import { job } from "./harness.js";
import { startTalker } from "./model.js";

const simply = (name) => (trial) => job(name, trial);

const withTalker = (name) => async (trial) => {
  const { baseUrl, apiKey, close } = await startTalker();
  return job(name, trial, { model: { baseUrl, apiKey } }).finally(close);
};

export const LIBRARY = {
  revision: { sizes: [2, 200], unit: "revisions in", run: simply("revision") },
  "fan-out": { sizes: [100, 1000], unit: "branches", run: simply("fan") },
  scatter: { sizes: [100, 1000], unit: "messages", run: simply("scatter") },
  "open-reviews": { sizes: [20, 200], unit: "in one run", run: simply("batch") },
  "group-chat": { sizes: [20, 200], unit: "turns", run: withTalker("chat") },
  stream: { sizes: [10_000, 100_000], unit: "tokens", run: withTalker("stream") },
};
