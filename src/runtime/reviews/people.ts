import { namedIn, type Person } from "../../review/policy.js";
import { isProgram } from "../../review/programs.js";
import type { RequestHead } from "../../review/request.js";
import { type Actor, approvalsNeeded, awaited, barFor, type Requester, shortfall, voteOf } from "../../review/seats.js";
import { activeStandIns, principalsOf } from "../../store/stand-ins.js";
import type { Core } from "../core.js";

export async function lookUp({ options }: Core, id: string, among: readonly string[]): Promise<Person> {
  if (isProgram(id)) return { id, standing: "bot", groups: [] };
  return options.directory ? options.directory.lookUp(id, among) : { id, standing: "member", groups: [] };
}

/** A person as they are right now, with those they stand in for on this request. */
export async function actorFor(core: Core, request: RequestHead, id: string): Promise<Actor> {
  const among = namedIn(request.policy);
  if (among.length === 0) return asActor(await lookUp(core, id, among), []);
  const handing = request.handovers.filter(({ to }) => to === id).map(({ from }) => from);
  const principals = new Set([...handing, ...(await principalsOf(core.db, id, core.clock.now()))]);
  const [person, ...others] = await Promise.all([id, ...principals].map((each) => lookUp(core, each, among)));
  return asActor(person as Person, others);
}

/** A directory's answer may hold more than was asked for. */
function asActor({ id, standing, groups }: Person, principals: Person[]): Actor {
  return { id, standing, groups, principals };
}

/** Whom to tell that the request waits: those it names, and whoever stands in for one of them. Unset: any member. */
export async function awaitedWithStandIns(
  core: Core,
  request: RequestHead,
  run: Requester,
): Promise<string[] | undefined> {
  const named = awaited(request, run);
  if (!named || request.askOf) return named;
  const now = core.clock.now();
  const active = await activeStandIns(core.db, now);
  if (active.length === 0) return named;
  // Look-ups are rationed, so only the stand-ins of people who are awaited get one.
  const people = new Set(
    (await Promise.all(named.map(async (id) => (await core.options.directory?.membersOf?.(id)) ?? id))).flat(),
  );
  const standIns = new Set(active.filter(({ principal }) => people.has(principal)).map(({ standIn }) => standIn));
  for (const id of standIns) {
    const vote = voteOf(request, run, await actorFor(core, request, id), now);
    if ("reason" in vote || vote.seat === id) standIns.delete(id);
  }
  return [...new Set([...named, ...standIns])];
}

/** Why nobody could complete the request, if that is so. A group is searched only until enough people are found. */
export async function findShortfall(core: Core, request: RequestHead, run: Requester): Promise<string | undefined> {
  if (request.askOf)
    return (await lookUp(core, request.askOf, [])).standing === "deactivated"
      ? "The person who was asked has left."
      : undefined;
  const { stages } = request.policy;
  const enough = stages.reduce((sum, _, stage) => sum + approvalsNeeded(request, stage), 0);

  async function eligible(approvers: string[]): Promise<string[]> {
    const found = new Set<string>();
    for (const entry of approvers) {
      const members = await core.options.directory?.membersOf?.(entry);
      for (const id of members ?? [entry]) {
        if (found.size >= enough) return [...found];
        if (found.has(id) || barFor(request, run, id)) continue;
        const { standing } = await lookUp(core, id, []);
        if (members ? standing === "member" : standing !== "deactivated") found.add(id);
      }
    }
    return [...found];
  }

  // A directory that cannot list a group's members leaves no way to tell a group from a person.
  if (core.options.directory && !core.options.directory.membersOf)
    return shortfall(
      request,
      stages.map(({ approvers }) => (approvers?.length === 0 ? [] : undefined)),
    );
  return shortfall(request, await Promise.all(stages.map(({ approvers }) => approvers && eligible(approvers))));
}
