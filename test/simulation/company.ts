import { Readable } from "node:stream";
import { Engine } from "../../src/runtime/engine.js";
import { callSubcommand, offersOf } from "../../src/runtime/subcommands.js";
import { commandsFor } from "../../src/slack/commands.js";
import { manifestFor } from "../../src/slack/manifest.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import approval from "../../workflows/approval/index.js";
import brief from "../../workflows/brief/index.js";
import draft from "../../workflows/draft/index.js";
import refund from "../../workflows/refund/index.js";
import research from "../../workflows/research/index.js";
import { DAY, HOUR, Timeline } from "./timeline.js";

export const WORKFLOWS = [draft, refund, research, brief, approval];
export const MANIFEST = manifestFor(commandsFor(WORKFLOWS, {}));

export const [GENERAL, NEWS] = ["C0GENERAL", "C0NEWS"];
export const ADMIN = "U0ANA";
export const MEMBERS = [ADMIN, "U0BEN", "U0CHLOE", "U0DEV"];
export const OTHERS = ["U0GUEST", "U0OUTSIDER", "U0ROBOT"];
export const GROUPS = { S0LEGAL: ["U0BEN", "U0CHLOE"], S0FINANCE: ["U0BEN", "U0CHLOE", "U0DEV"] };
export const PROGRAM = "token:agent";
/** Paid outside Stripe, and so refunded by hand. */
export const BOOKED_ORDER = "ORD-3";
/** In cents. A refund above it takes two approvals. */
export const TIER = 5000;

/** One company's configuration. */
export function settingsFrom({ pick, happens }) {
  const review = (approvers) => ({
    approvers: pick(approvers),
    quorum: pick([1, 1, 2]),
    selfApproval: happens(0.15),
    remindAfter: pick(["never", 4 * HOUR]),
    expireAfter: pick(["never", "never", HOUR, 2 * DAY]),
    ...(happens(0.2) && { escalateAfter: 2 * HOUR, escalateTo: [ADMIN] }),
  });
  const content = () => ({
    review: review([undefined, ["S0LEGAL"], ["U0BEN", "U0CHLOE", "U0DEV"], ["S0FINANCE", "U0GUEST"]]),
    publish: { channel: NEWS },
  });
  const money = { ...review([["S0FINANCE"], GROUPS.S0FINANCE]), quorum: 1, standIns: [ADMIN] };
  return {
    admins: [],
    stalledAfter: DAY,
    workflows: {
      draft: { ...content(), preview: happens(0.1), attach: happens(0.3) ? ["md"] : [] },
      research: content(),
      brief: content(),
      approval: { review: content().review },
      refund: { review: money, tiers: [{ above: `${TIER / 100} USD`, quorum: 2 }] },
    },
  };
}

/** The rows that importing the order book leaves. An import reads files, so it is done once, in real time. */
export async function orderBook() {
  const db = openSqlite(":memory:", "driver");
  const csv = `order id,total,currency,refunded\n${BOOKED_ORDER},200.00,USD,0.00\n`;
  const file = { name: "orders.csv", open: () => Readable.from([Buffer.from(csv)]) };
  const offer = offersOf(refund).find(({ name }) => name === "orders import");
  await callSubcommand(new Engine(db, { workflows: [refund], clock: new Timeline().clock() }), offer, {
    by: ADMIN,
    input: {},
    file,
    progress() {},
  });
  const rows = await db.query("SELECT collection, key, value FROM records");
  await db.close();
  return rows;
}
