import { APPROVAL, checkWebhookSecrets, webhookTargets } from "../http/api/webhooks.js";
import type { Installed } from "../slack/commands.js";
import type { Env } from "../workflow/env.js";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { declaredSettings, type SetupCheck } from "../workflow/office.js";
import type { Config } from "./config.js";

/** What the workflows need of their surroundings. Each check's name begins with its workflow's. */
export function setupChecks(workflows: readonly Installed[], config: Config, env: Env): SetupCheck[] {
  const configured = config.settings.workflows;
  const checks: SetupCheck[] = workflows.flatMap(({ graph }) =>
    (graph.checks?.(declaredSettings(graph, configured[graph.name])) ?? []).map((check) => ({
      ...check,
      name: `${graph.name} ${check.name}`,
    })),
  );
  // These webhooks are the API's, not the workflow's.
  if (config.isEnabled(APPROVAL) && Object.keys(webhookTargets(configured)).length > 0) {
    const run = (): Promise<string> => checkWebhookSecrets(configured, env).then(() => "Each can be signed.");
    checks.push({ name: `${APPROVAL} webhooks`, run });
  }
  return checks;
}

/** Otherwise a bad secret would come to light only once people have approved. */
export async function requireSetup(checks: SetupCheck[]): Promise<void> {
  for (const { name, run } of checks.filter(({ doctorOnly }) => !doctorOnly)) {
    try {
      await run();
    } catch (cause) {
      throw new CountersignError("config", `${name}: ${messageOf(cause)}`, { cause });
    }
  }
}
