import { join, resolve } from "node:path";
import type { Context } from "countersign";
import { fileStem } from "../documents/index.js";
import { type Draft, digestOf, titleOf } from "../draft.js";
import { misconfigured, resolved, Settings } from "../settings.js";

type Destinations = Pick<Draft, "channel" | "attach" | "folder" | "webhook" | "rehearsal">;
type Webhook = NonNullable<Settings["webhook"]>;

export function destinationsOf(ctx: Context): Destinations {
  const { attach, folder, webhook } = ctx.settings(Settings);
  const { destination: channel, id: run } = ctx.run;
  return {
    channel,
    attach: channel ? [...new Set(attach)] : [],
    folder: folder === undefined ? undefined : { path: resolve(folder), run },
    webhook: webhook && describe(webhook, ctx.rehearsal),
    rehearsal: ctx.rehearsal,
  };
}

export function attachmentName(draft: Draft, format: string): string {
  return `${fileStem(titleOf(draft))}.${format}`;
}

/** The run's id keeps two texts of one title apart. */
export function pathInFolder(draft: Draft, { path, run }: NonNullable<Draft["folder"]>): string {
  return join(path, `${fileStem(titleOf(draft))}-${run}.md`);
}

export function addressOf({ url }: Webhook): URL {
  const address = URL.parse(resolved(url));
  if (address && /^https?:$/.test(address.protocol) && !address.username && !address.password) return address;
  throw misconfigured("The webhook's url must be an http(s) address with no user name or password in it.");
}

function describe(webhook: Webhook, rehearsal: boolean): Draft["webhook"] {
  // A rehearsal needs none of the real secrets.
  if (rehearsal && typeof webhook.url !== "string") return { shown: `$${webhook.url.env}`, digest: "" };
  const { href, origin } = addressOf(webhook);
  return { shown: href === `${origin}/` ? origin : `${origin}/…`, digest: digestOf(href) };
}
