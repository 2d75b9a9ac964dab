import type { KnownBlock } from "@slack/web-api";
import { type Item, overviewFor } from "../../runtime/reports/overview.js";
import { listStalled, type StalledRun, UNANSWERED } from "../../runtime/reports/stalled.js";
import { recheck } from "../../runtime/reviews/deadlines.js";
import { NO_APPROVER } from "../../runtime/reviews/requests.js";
import type { Statement } from "../../store/database.js";
import { isAnyInvolved } from "../../store/involvement.js";
import { findPost } from "../../store/posts.js";
import { latestRequest } from "../../store/requests.js";
import { listRuns } from "../../store/run-lists.js";
import { runStore } from "../../store/run-store.js";
import { activeStandIns } from "../../store/stand-ins.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import { postName } from "../post-names.js";
import { cardLink, plain } from "../views/blocks.js";
import { ITEMS_PER_LIST, type LinkedItem, listBlocks, standInBlocks } from "../views/overview.js";
import { STALLED_PER_PAGE, stalledBlocks } from "../views/runs.js";

export type HomeRefresh = { kind: "home"; user: string; offset: number };

export function refreshHome({ engine }: Desk, user: string, offset = 0): Statement {
  const payload: HomeRefresh = { kind: "home", user, offset };
  return engine.outbox.put({
    id: `home ${user} ${offset}`,
    lane: `home ${user}`,
    position: engine.clock.now(),
    payload,
  });
}

export async function publishHome(desk: Desk, { user, offset }: HomeRefresh): Promise<void> {
  try {
    await desk.api.call("views.publish", {
      user_id: user,
      view: { type: "home", blocks: await homeBlocks(desk, user, offset) },
    });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    desk.engine.log.warn({ user, cause: error.code }, "App Home could not be shown");
  }
}

async function homeBlocks(desk: Desk, user: string, offset = 0): Promise<KnownBlock[]> {
  const mine = await personalBlocks(desk, user);
  if (!(await desk.people.isAdmin(user))) return mine;
  const latest = await listRuns(desk.engine.db, { newestFirst: true, limit: ITEMS_PER_LIST + 1 });
  return [
    ...mine,
    { type: "divider" },
    { type: "header", text: plain("Stalled runs", 150) },
    ...stalledBlocks(await stalledPage(desk, offset), offset),
    ...listBlocks(
      "all",
      await linked(
        desk,
        latest.map((run) => ({ run })),
      ),
    ),
  ];
}

/** What waits for a person, what they started and what they decided. It shows nothing that they could not see anyway. */
export async function personalBlocks(desk: Desk, user: string): Promise<KnownBlock[]> {
  const { engine, people } = desk;
  const standIns = (await activeStandIns(engine.db, engine.clock.now())).filter(
    ({ principal, standIn }) => principal === user || standIn === user,
  );
  const groupsAreAwaited = await isAnyInvolved(engine.db, "S");
  const keys = (await people.channelsOf(user)).map((channel) => `#${channel}`);
  for (const id of new Set([user, ...standIns.map(({ principal }) => principal)])) {
    keys.push(id, ...(groupsAreAwaited ? await people.groupsOf(id) : []));
  }
  const overview = await overviewFor(engine, user, keys, ITEMS_PER_LIST);
  const blocks: KnownBlock[] = [];
  for (const list of ["awaited", "started", "decided"] as const)
    blocks.push(...listBlocks(list, await linked(desk, overview[list])));
  return [...blocks, ...standInBlocks(user, standIns)];
}

/** One page. Whether anyone is left to answer is looked up afresh for the runs on it, since people leave unannounced. */
export async function stalledPage({ engine, settings }: Desk, offset: number): Promise<StalledRun[]> {
  const list = (): Promise<StalledRun[]> =>
    listStalled(engine.db, engine.clock.now() - settings.stalledAfter, { offset, limit: STALLED_PER_PAGE + 1 });
  const page = await list();
  const waiting = page.filter(({ cause, waitingFor }) => waitingFor && (cause === UNANSWERED || cause === NO_APPROVER));
  const changed = await Promise.all(
    waiting.map(({ run }) =>
      engine.ledger.change(run.id, async (change) => {
        for (const request of await change.openRequests()) await recheck(engine, change, request).catch(() => {});
        return change.visible;
      }),
    ),
  );
  return changed.includes(true) ? list() : page;
}

export async function linkTo({ engine, bot }: Desk, { run, request }: Item): Promise<string | undefined> {
  const card = (request ?? (await latestRequest(runStore(engine.db, run.id))))?.card ?? 1;
  return cardLink(bot.url, await findPost(engine.db, run.id, postName.card(card)));
}

function linked(desk: Desk, items: Item[]): Promise<LinkedItem[]> {
  return Promise.all(items.map(async (item) => ({ ...item, link: await linkTo(desk, item) })));
}
