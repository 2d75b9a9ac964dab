import { openRuntime } from "countersign";
import { fakeClock } from "countersign/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { announcements, refunds } from "../support/runtime.js";

const PEOPLE = ["ana", "ben", "chloe", "dev", "eve", "fay"];
const GROUPS = ["legal", "brand"];
const HOUR = 3_600_000;

const person = fc.constantFrom(...PEOPLE);
const named = fc.subarray([...PEOPLE, ...GROUPS], { minLength: 1 });
const standing = fc.oneof(
  { weight: 10, arbitrary: fc.constant("member") },
  fc.constantFrom("guest", "bot", "outsider", "deactivated"),
);
const stage = fc.record({ approvers: fc.option(named, { nil: undefined }), quorum: fc.integer({ min: 1, max: 2 }) });
const act = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), by: person, ...fields });

const history = fc.record({
  money: fc.boolean(),
  review: fc.record({
    stages: fc.array(stage, { minLength: 1, maxLength: 2 }),
    selfApproval: fc.boolean(),
    editorApproval: fc.boolean(),
    standIns: named,
  }),
  standings: fc.record(Object.fromEntries(PEOPLE.map((id) => [id, standing]))),
  groups: fc.record(Object.fromEntries(GROUPS.map((id) => [id, fc.subarray(PEOPLE)]))),
  acts: fc.array(
    fc.oneof(
      { weight: 14, arbitrary: act("approve", { stale: fc.constantFrom(false, false, false, true) }) },
      act("edit", { value: fc.integer({ min: 1, max: 200 }) }),
      act("revise", { value: fc.integer({ min: 1, max: 200 }) }),
      { weight: 3, arbitrary: act("handOver", { to: person }) },
      { weight: 3, arbitrary: act("standIn", { to: person, hours: fc.integer({ min: 1, max: 3 }) }) },
      act("reassign", { to: fc.subarray(PEOPLE, { minLength: 1 }) }),
      act("applyPolicy"),
      act("regroup", { group: fc.constantFrom(...GROUPS), members: fc.subarray(PEOPLE) }),
      act("restand", { standing }),
      act("wait"),
    ),
    { minLength: 15, maxLength: 40 },
  ),
});

/**
 * Plays a history against the real runtime, and keeps its own account of the rules: for each approval that was accepted,
 * the names in which it could lawfully have been given at that moment.
 */
async function play({ money, review, standings, groups, acts }) {
  const world = { standings: { ...standings }, groups: { ...groups } };
  const directory = {
    lookUp: async (id, among) => ({
      id,
      standing: world.standings[id],
      groups: among.filter((group) => world.groups[group]?.includes(id)),
    }),
    membersOf: async (id) => world.groups[id],
  };
  const { flow } = money ? refunds() : announcements();
  const clock = fakeClock();
  const runtime = await openRuntime({
    database: ":memory:",
    workflows: [flow],
    settings: { [flow.name]: { review } },
    directory,
    clock,
  });
  const { id } = await runtime.start(flow.name, money ? { value: 100, currency: "USD" } : "text", { by: "ana" });

  const listed = (list, who) =>
    list?.includes(who) ||
    (world.standings[who] === "member" && (!list || list.some((group) => world.groups[group]?.includes(who))));
  const configured = () =>
    review.stages.map(({ approvers, quorum }) => ({ quorum, approvers: approvers ?? (money ? [] : undefined) }));
  const [editors, raisers, handed, standIns] = [new Set(), new Set(), new Map(), new Map()];
  const barred = (who) =>
    (who === "ana" && !review.selfApproval) || raisers.has(who) || (!review.editorApproval && editors.has(who));
  let [stages, votes] = [configured(), []];
  const stageNow = () =>
    stages.find((_, index) => stages.slice(0, index + 1).reduce((sum, { quorum }) => sum + quorum, 0) > votes.length);
  const allowed = (promise) =>
    promise.then(
      () => true,
      (error) => (error.code === "not-allowed" ? false : Promise.reject(error)),
    );

  let run = await runtime.settled(id);
  for (const { kind, by, ...rest } of acts) {
    const [request] = run.requests;
    if (!request) break;
    if (kind === "approve") {
      const mayStandIn =
        by !== "ana" && world.standings[by] !== "deactivated" && listed(money ? review.standIns : undefined, by);
      const actsFor = (other) =>
        handed.get(other) === by || (standIns.get(other)?.to === by && standIns.get(other).until > clock.now());
      const principals = mayStandIn
        ? PEOPLE.filter((other) => actsFor(other) && world.standings[other] !== "deactivated")
        : [];
      const seats = barred(by)
        ? []
        : [by, ...principals].filter((who) => !barred(who) && listed(stageNow().approvers, who));
      const { accepted } = await runtime.respond(rest.stale ? `${id}.1` : request.id, { decision: "approve", by });
      if (accepted) {
        expect(rest.stale && request.version > 1).toBe(false);
        votes.push({ by, seats });
      }
    } else if (kind === "edit" || kind === "revise") {
      const text = String(rest.value);
      if ((await runtime.respond(request.id, { decision: kind, text, feedback: text, by })).accepted) {
        votes = [];
        if (kind === "edit") editors.add(by);
        if (money && rest.value > request.subject.value) raisers.add(by);
      }
    } else if (kind === "handOver") {
      if (await allowed(runtime.handOver(request.id, { by, to: rest.to }))) handed.set(by, rest.to);
    } else if (kind === "standIn") {
      const until = clock.now() + rest.hours * HOUR;
      if (await allowed(runtime.setStandIn(by, { standIn: rest.to, until: new Date(until) })))
        standIns.set(by, { to: rest.to, until });
    } else if (kind === "reassign") {
      if (await allowed(runtime.reassign(request.id, { by, to: rest.to }))) {
        if (rest.to.includes(by)) expect(listed(stageNow().approvers, by)).toBe(true);
        stageNow().approvers = rest.to;
      }
    } else if (kind === "applyPolicy") {
      await runtime.applyPolicy(request.id, { by });
      [stages, votes] = [configured(), []];
    } else if (kind === "regroup") world.groups[rest.group] = rest.members;
    else if (kind === "restand") world.standings[by] = rest.standing;
    else clock.advance(HOUR);
    run = await runtime.settled(id);
    expect(distinctPeople(votes, new Set())).toBe(true);
    expect(run.status === "completed").toBe(stageNow() === undefined);
  }
  await runtime.close({ grace: 0 });
  return { approved: run.status === "completed", stoodIn: votes.some(({ by, seats }) => !seats.includes(by)) };
}

/** Whether each vote can be given a lawful name so that no person has a part in two votes. */
function distinctPeople([vote, ...rest], used) {
  if (!vote) return true;
  return (
    !used.has(vote.by) &&
    vote.seats.some((seat) => !used.has(seat) && distinctPeople(rest, new Set([...used, vote.by, seat])))
  );
}

test("nothing is approved by too few distinct entitled people, or by anyone whom the rules forbid", async () => {
  const seen = { approved: 0, stoodIn: 0 };
  const numRuns = Number(process.env.RUNS ?? 300);
  await fc.assert(
    fc.asyncProperty(history, async (given) => {
      const { approved, stoodIn } = await play(given);
      seen.approved += approved;
      seen.stoodIn += stoodIn;
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns },
  );
  expect(seen.approved).toBeGreaterThan(numRuns / 4);
  expect(seen.stoodIn).toBeGreaterThan(numRuns / 100);
});
