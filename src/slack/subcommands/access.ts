import { isAmong } from "../../review/policy.js";
import { auditWorkspace } from "../../runtime/audit/index.js";
import type { Offer } from "../../runtime/subcommands.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Desk } from "../desk.js";

/** Those of the subcommands that the person may call now. If there is none, records the attempt and throws. */
export async function permitted(desk: Desk, offers: Offer[], user: string): Promise<Offer[]> {
  const verdicts = await Promise.all(offers.map(({ workflow }) => approves(desk, workflow, user)));
  const allowed = offers.filter((_, index) => verdicts[index]);
  if (allowed.length > 0) return allowed;

  const { db, clock } = desk.engine;
  const reasons = new Set<string>();
  for (const { workflow, name } of offers) {
    const facts = { workflow, subcommand: name };
    await auditWorkspace(db, clock.now(), { kind: "subcommand.refused", actor: user, facts });
    const remedy = approversOf(desk, workflow).length
      ? ". Ask one of them to do it, or an admin to make you one"
      : `, and none is configured. An admin can set workflows.${workflow}.review.approvers`;
    reasons.add(`Only approvers of ${workflow} may use "${name}"${remedy}.`);
  }
  throw new CountersignError("not-allowed", [...reasons].join(" "));
}

/** "Any full member", the default for reviewing content, gives nobody this right. */
async function approves(desk: Desk, workflow: string, user: string): Promise<boolean> {
  const named = approversOf(desk, workflow);
  const person = await desk.people.lookUp(user, named);
  return person.standing !== "deactivated" && isAmong(named, person);
}

function approversOf({ settings }: Desk, workflow: string): string[] {
  const { review = {}, tiers = [] } = settings.workflows[workflow] ?? {};
  const stages = [review, ...tiers].flatMap((rules) => rules.stages ?? [rules]);
  return [...new Set(stages.flatMap(({ approvers = [] }) => approvers))];
}
