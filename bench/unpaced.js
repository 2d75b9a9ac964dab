// Loaded into a server whose Slack has no rate limits. It makes the same calls, without waiting for their turns.
import { METHODS } from "../dist/src/slack/methods.js";

for (const { allowance } of Object.values(METHODS)) allowance.perMs = 0;
