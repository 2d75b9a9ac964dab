import { checkAnswers, checkStarts } from "./answers.js";
import { checkApprovals, checkEffects } from "./approvals.js";
import { checkCards } from "./cards.js";
import { checkRuns } from "./runs.js";

/** Holds what people did and what the services saw against the database. It uses none of the product's rules. */
export async function judgeHistory(world) {
  const { records, forgeries, slack, server, violate } = world;
  const runs = records.runs().map((run) => ({
    ...run,
    requests: records.requests(run.id),
    audit: records.audit(run.id),
    forged: forgeries.some((forgery) => forgery.run === run.id),
  }));
  const outcome = { ...world, runs, messages: slack.messages() };
  for (const check of [checkStarts, checkAnswers, checkApprovals, checkEffects, checkCards, checkRuns])
    await check(outcome);
  const { ok, problem, run } = await server.visitor.verifyAudit();
  if (!ok) violate("the audit chain verifies", `${run} ${problem}`);
}
