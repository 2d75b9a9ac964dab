import { WORKSPACE } from "../../runtime/audit/index.js";
import type { Statement } from "../../store/database.js";
import { lastMark, setMark } from "../../store/marks.js";
import { DAY } from "../../workflow/duration.js";
import { MAIN_COMMAND } from "../commands.js";
import type { Desk } from "../desk.js";
import { context, problem, say } from "../views/blocks.js";
import { relay } from "./relay.js";

/** Tells each admin of a kind of fault, unless there has been one of that kind within the last day. */
export async function alertAdmins(desk: Desk, cause: string, message: string): Promise<Statement[]> {
  const { db, clock } = desk.engine;
  const [mark, now] = [`fault ${cause}`, clock.now()];
  const isNew = now - ((await lastMark(db, mark)) ?? Number.NEGATIVE_INFINITY) > DAY;
  const alert = say(
    `:warning: *A run has stalled.* ${problem(message)}`,
    context(
      `\`${MAIN_COMMAND} stalled\` lists it, with what mends it. You will not be told of more of this kind while they keep coming.`,
    ),
  );
  const admins = isNew ? await desk.people.admins() : [];
  return [
    setMark(mark, now),
    ...admins.map((admin) => relay(desk, { runId: WORKSPACE, name: `${mark} ${now} ${admin}`, channel: admin }, alert)),
  ];
}

/** A seal that is kept outside the database shows if the record is later rewritten or shortened. */
export async function postSealDaily(desk: Desk, seal: string): Promise<void> {
  const { db, clock } = desk.engine;
  const [channel, now] = [desk.settings.audit?.sealChannel, clock.now()];
  if (!channel || now - ((await lastMark(db, "seal posted")) ?? 0) < DAY) return;
  const message = say(
    `Today's seal of the audit record: \`${seal}\``,
    context(`To check the record against it: \`countersign audit verify --seal ${seal}\``),
  );
  await db.commit([
    setMark("seal posted", now),
    relay(desk, { runId: WORKSPACE, name: `seal ${now}`, channel }, message),
  ]);
}
