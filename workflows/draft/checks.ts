import { checkWebhookSecret, type SetupCheck } from "countersign";
import { addressOf } from "./publishing/destinations.js";
import { resolved, type Settings } from "./settings.js";

export function checks({ webhook, mcp }: Settings): SetupCheck[] {
  // A missing variable of a server's stalls a run before anyone has reviewed it, so it need not stop the app.
  const servers = Object.entries(mcp).map(([name, { url, env, headers }]) => ({
    name: `MCP server ${name}`,
    doctorOnly: true,
    run() {
      for (const value of [url, ...Object.values({ ...env, ...headers })]) if (value) resolved(value);
      return "Its variables are set. It was not contacted.";
    },
  }));
  return webhook ? [{ name: "webhook", run: () => checkWebhook(webhook) }, ...servers] : servers;
}

async function checkWebhook(webhook: NonNullable<Settings["webhook"]>): Promise<string> {
  addressOf(webhook);
  await checkWebhookSecret({ ...webhook.secret, value: resolved(webhook.secret) });
  return "Its address and secret are well formed. Nothing was sent.";
}
