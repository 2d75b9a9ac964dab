import { humanReview, openRuntime, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { policyFor } from "../../src/review/policy.js";
import { announcements, refunds, step, testRuntime } from "../support/runtime.js";

const DAY = 86_400_000;

/** A waiting run under these settings. `say` answers its newest version, and gives "counts" or why not. */
async function under(review, { money, tiers, ...options } = {}) {
  const { flow, published, paid } = money ? refunds() : announcements();
  const t = await testRuntime([flow], { settings: { [flow.name]: { review, tiers } }, ...options });
  const { id } = await t.start(money ?? "launch");
  const run = () => t.runtime.settled(id);
  const request = async () => (await run()).requests[0];
  const say = async (by, response) =>
    (await t.runtime.respond((await request()).id, { by, ...response })).reason ?? "counts";
  const approve = async (...people) => {
    const outcomes = [];
    for (const by of people) outcomes.push(await say(by, { decision: "approve" }));
    return outcomes;
  };
  return { t, flow, run, request, say, approve, done: published ?? paid };
}

describe("quorum and stages", () => {
  test("one person is one vote, and a revision voids it", async () => {
    const { approve, say, request, run } = await under({ quorum: 2 });
    expect(await approve("ben", "ben")).toEqual(["counts", "voted"]);
    expect((await request()).approvedBy).toEqual(["ben"]);
    await say("dev", { decision: "revise", feedback: "shorter" });
    expect(await approve("chloe")).toEqual(["counts"]);
    expect((await run()).status).toBe("waiting");
    await approve("ben");
    expect((await run()).status).toBe("completed");
  });

  test("stages go in order, and nobody counts in two", async () => {
    const stages = [
      { name: "legal", approvers: ["ben", "chloe"] },
      { name: "brand", approvers: ["ben", "dev"] },
    ];
    const { approve, request, done } = await under({ stages });
    expect(await approve("dev", "ben", "ben", "chloe")).toEqual(["other-stage", "counts", "voted", "other-stage"]);
    expect([(await request()).approvers, done]).toEqual([["dev"], []]);
    await approve("dev");
  });

  test("one rejection ends it, from any stage", async () => {
    const { approve, say, run } = await under({
      stages: [{ quorum: 2, approvers: ["ben", "chloe"] }, { approvers: ["dev"] }],
    });
    await approve("ben");
    await say("dev", { decision: "reject" });
    expect((await run()).status).toBe("rejected");
  });

  test("a misspelt or contradictory setting is refused, not ignored", async () => {
    const open = (review) =>
      openRuntime({ database: ":memory:", workflows: [announcements().flow], settings: { announce: { review } } });
    await expect(open({ aprovers: ["ben"] })).rejects.toThrow('Unrecognized key: "aprovers"');
    await expect(open({ quorum: 0 })).rejects.toThrow("review.quorum");
    await expect(open({ quorum: 2, stages: [{}] })).rejects.toThrow("inside a stage");
    await expect(open({ expireAfter: "7" })).rejects.toThrow("not a duration");
  });
});

describe("a policy that nobody could satisfy is reported when the review opens", () => {
  test.each([
    [{ approvers: ["ana"] }, "No eligible approver is left."],
    [{ approvers: ["ana", "ben"], quorum: 2 }, "2 approvals are needed, and only 1 eligible approver is left."],
    [
      { stages: [{ approvers: ["ben"] }, { name: "brand", approvers: ["ben"] }] },
      "No eligible approver is left in brand.",
    ],
  ])("%j", async (review, message) => {
    expect((await (await under(review)).run()).stall).toEqual({ cause: "no-approver", message });
  });

  test("or when a vote leaves none, and the current policy mends it", async () => {
    const { t, approve, run, request } = await under({
      stages: [{ approvers: ["ben", "chloe"] }, { approvers: ["ben"] }],
    });
    expect((await run()).status).toBe("waiting");
    await approve("ben");
    expect((await run()).stall.cause).toBe("no-approver");
    await t.runtime.applyPolicy((await request()).id, { by: "admin" });
    expect(await approve("chloe", "ben")).toEqual(["counts", "counts"]);
  });

  test("money has no default approver", async () => {
    const { run, approve } = await under({}, { money: { value: 5, currency: "USD" } });
    expect([(await run()).stall.cause, await approve("ben")]).toEqual(["no-approver", ["not-entitled"]]);
  });
});

describe("tiers", () => {
  const tiers = [
    { above: "500 USD", quorum: 2 },
    { above: "5000 USD", stages: [{ quorum: 2 }, { approvers: ["cfo"] }] },
    { above: "400 EUR", quorum: 2 },
  ];
  test.each([
    [500, "USD", undefined, 1],
    [500.01, "USD", "500 USD", 2],
    [9000, "USD", "5000 USD", 3],
    [9000, "EUR", "400 EUR", 2],
    [1, "JPY", "5000 USD", 3],
  ])("%d %s", (value, currency, tier, approvals) => {
    const policy = policyFor({ review: { approvers: ["ben"] }, tiers }, { value, currency });
    expect([policy.tier, policy.stages.reduce((sum, { quorum }) => sum + quorum, 0)]).toEqual([tier, approvals]);
  });

  test("an edit that crosses one takes its rules", async () => {
    const { say, approve, done, run } = await under(
      { approvers: ["ben", "chloe", "dev"] },
      { money: { value: 100, currency: "USD" }, tiers: tiers.slice(0, 1) },
    );
    await say("ben", { decision: "edit", text: "900" });
    await approve("chloe");
    expect(done).toEqual([]);
    await approve("dev");
    expect([(await run()).status, done]).toEqual(["completed", [900]]);
  });
});

describe("edits", () => {
  test("make a new version with no step run, void approvals, and are what gets published", async () => {
    const { t, say, approve, request, run, done } = await under({ quorum: 2 });
    const first = await request();
    await approve("chloe");
    expect(await say("ben", { decision: "edit", text: first.subject.text })).toBe("unchanged");
    expect(await say("ben", { decision: "edit", text: "By hand." })).toBe("counts");
    expect(await request()).toMatchObject({ version: 2, subject: { text: "By hand." }, approvedBy: [] });
    expect(await t.runtime.respond(first.id, { decision: "edit", text: "Late.", by: "dev" })).toMatchObject({
      reason: "stale",
    });
    await approve("ben", "chloe");
    await run();
    expect(done).toEqual(["By hand."]);
  });

  test("that the subject's schema refuses change nothing", async () => {
    const { t, request } = await under({ approvers: ["ben"] }, { money: { value: 100, currency: "USD" } });
    const before = await request();
    expect((await t.runtime.respond(before.id, { decision: "edit", text: "-5", by: "ben" })).message).toMatch(
      /value: Too small/,
    );
    expect(await request()).toEqual(before);
  });

  test("with editorApproval off, nobody approves text they have touched, however many versions on", async () => {
    const { say, approve } = await under({ editorApproval: false });
    await say("ben", { decision: "edit", text: "One." });
    await say("chloe", { decision: "edit", text: "Two." });
    await say("dev", { decision: "revise", feedback: "more" });
    expect(await approve("ben", "chloe", "dev")).toEqual(["own-edit", "own-edit", "counts"]);
  });

  test.each([
    [{ decision: "edit", text: "60" }, "counts"],
    [{ decision: "edit", text: "101" }, "raised-amount"],
    [{ decision: "revise", feedback: "101" }, "raised-amount"],
  ])("after %j of 100, the same person's approval %s", async (change, outcome) => {
    const { say, approve } = await under({ approvers: ["ben", "chloe"] }, { money: { value: 100, currency: "USD" } });
    await say("ben", change);
    expect(await approve("ben")).toEqual([outcome]);
  });

  test("who raised an amount cannot approve it in a resumed run either", async () => {
    const { t, say, run } = await under({ approvers: ["ben", "chloe"] }, { money: { value: 10, currency: "USD" } });
    await say("ben", { decision: "edit", text: "900" });
    const child = await t.runtime.settled((await t.runtime.resume((await run()).id, { by: "admin", from: 1 })).id);
    await expect(t.answer(child.requests[0], "approve")).rejects.toThrow("You raised the amount");
  });

  test("nor on a second card for the same money", async () => {
    const edit = { text: () => "", apply: (subject, text) => ({ ...subject, value: Number(text) }) };
    const review = humanReview({
      id: "review",
      subject: z.any(),
      show: () => ({ title: "Refund", body: "" }),
      amount: (subject) => subject,
      edit,
    });
    const flow = workflow({ name: "refund", start: review })
      .chain(
        review.approved,
        step("back", ({ request }) => request.subject),
        review,
      )
      .build();
    const t = await testRuntime([flow], { settings: { refund: { review: { approvers: ["ben", "chloe"] } } } });
    let run = await t.answer((await t.start({ value: 10, currency: "USD" })).requests[0], "edit", { text: "900" });
    run = await t.answer(run.requests[0], "approve", { by: "chloe" });
    await expect(t.answer(run.requests[0], "approve")).rejects.toThrow("You raised the amount");
  });

  test("work inside a sub-workflow, where one that cannot be applied says so", async () => {
    const { flow, paid } = refunds();
    const t = await testRuntime([workflow({ name: "outer", start: flow }).build()], {
      settings: { outer: { review: { approvers: ["ben"] } } },
    });
    let run = await t.start({ value: 100, currency: "USD" });
    run = await t.answer(run.requests[0], "edit", { text: "-5" });
    expect(run.requests).toMatchObject([
      { subject: { value: 100 }, view: { fields: [{ label: "An edit was not applied" }] } },
    ]);
    run = await t.answer(run.requests[0], "edit", { text: "60" });
    expect(run.requests[0].version).toBe(3);
    await t.answer(run.requests[0], "approve");
    expect(paid).toEqual([60]);
  });
});

describe("handing over and standing in", () => {
  const two = { approvers: ["ben", "chloe"], quorum: 2 };

  test("the two share one vote, in either order, and it is audited", async () => {
    for (const [order, outcomes] of [
      [
        ["dev", "ben"],
        ["counts", "voted"],
      ],
      [
        ["ben", "dev"],
        ["counts", "seat-taken"],
      ],
    ]) {
      const { t, request, approve, run } = await under(two);
      await t.runtime.handOver((await request()).id, { by: "ben", to: "dev" });
      expect(await approve(...order)).toEqual(outcomes);
      expect((await run()).status).toBe("waiting");
      expect(await t.runtime.audit((await run()).id)).toContainEqual(
        expect.objectContaining({ kind: "request.handed-over", actor: "ben" }),
      );
    }
  });

  test("a stand-in counts until the date, and once even for two people", async () => {
    const { t, approve, say } = await under(two);
    for (const principal of ["ben", "chloe"])
      await t.runtime.setStandIn(principal, { standIn: "dev", until: new Date(t.clock.now() + DAY) });
    expect(await approve("dev", "dev")).toEqual(["counts", "voted"]);
    await say("ben", { decision: "revise", feedback: "again" });
    t.clock.advance(DAY);
    expect(await approve("dev")).toEqual(["not-entitled"]);
  });

  test("never by or for the requester, and not passed on further", async () => {
    const { t, request, approve } = await under({ approvers: ["ana", "ben"] });
    const { id } = await request();
    const until = new Date(t.clock.now() + DAY);
    await expect(t.runtime.handOver(id, { by: "ben", to: "ana" })).rejects.toThrow("never to its requester");
    await expect(t.runtime.handOver(id, { by: "ana", to: "dev" })).rejects.toThrow("Only an approver");
    await t.runtime.handOver(id, { by: "ben", to: "chloe" });
    await expect(t.runtime.handOver(id, { by: "chloe", to: "dev" })).rejects.toThrow("Only an approver");
    await t.runtime.setStandIn("ben", { standIn: "ana", until });
    await t.runtime.setStandIn("ana", { standIn: "dev", until });
    await t.runtime.setStandIn("chloe", { standIn: "eve", until });
    expect(await approve("ana", "dev", "eve")).toEqual(["self-approval", "seat-taken", "not-entitled"]);
  });

  test("for money, only those whom the policy names", async () => {
    const { t, request, approve } = await under(
      { approvers: ["ben"], standIns: ["chloe"] },
      { money: { value: 5, currency: "USD" } },
    );
    const { id } = await request();
    await t.runtime.setStandIn("ben", { standIn: "dev", until: new Date(t.clock.now() + DAY) });
    await expect(t.runtime.handOver(id, { by: "ben", to: "dev" })).rejects.toThrow("lists under standIns");
    await expect(t.runtime.reassign(id, { by: "admin", to: ["dev"] })).rejects.toThrow("whom the policy names");
    await t.runtime.handOver(id, { by: "ben", to: "chloe" });
    expect(await approve("dev", "chloe")).toEqual(["not-entitled", "counts"]);
  });
});

describe("admins", () => {
  test("reassign a stage without lowering its quorum or becoming approvers, and that outlasts a revision", async () => {
    const { t, request, approve, say } = await under({ approvers: ["ben", "chloe"], quorum: 2 });
    const { id } = await request();
    await expect(t.runtime.reassign(id, { by: "admin", to: ["admin", "dev"] })).rejects.toThrow(
      "does not make you an approver",
    );
    await expect(t.runtime.reassign(id, { by: "admin", to: ["ana", "dev"] })).rejects.toThrow("2 approvals are needed");
    await t.runtime.reassign(id, { by: "admin", to: ["dev", "eve"] });
    await say("dev", { decision: "revise", feedback: "more" });
    expect(await approve("ben", "dev", "eve")).toEqual(["not-entitled", "counts", "counts"]);
  });

  test("an open request keeps its policy until the current one is applied", async () => {
    const { t, request, approve } = await under({ approvers: ["ben"] });
    await t.restart({ settings: { announce: { review: { approvers: ["chloe"] } } } });
    expect(await approve("chloe")).toEqual(["not-entitled"]);
    await t.runtime.applyPolicy((await request()).id, { by: "admin" });
    expect(await approve("ben", "chloe")).toEqual(["not-entitled", "counts"]);
  });
});
