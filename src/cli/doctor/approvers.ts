import { lacksApprovers, type Stage, stagesOf } from "../../review/policy.js";
import { shortfall } from "../../review/seats.js";
import { underPolicy, type WorkflowSettings } from "../../review/settings.js";
import type { Installed } from "../../slack/commands.js";
import { isGroup, type People } from "../../slack/people.js";
import { namesIn, type SlackSettings } from "../../slack/settings.js";
import { type Examination, fault } from "./examination.js";

interface Rule {
  /** Where the configuration has it. */
  path: string;
  stages: Stage[];
  channel?: string;
}

export async function examineApprovers(
  exam: Examination,
  people: People,
  { settings, workflows }: { settings: SlackSettings; workflows: Installed[] },
): Promise<void> {
  for (const id of namesIn(settings).filter((name) => /^[UWS]/.test(name)))
    await exam.check(`${isGroup(id) ? "group" : "person"} ${id}`, () => checkNamed(people, id));

  for (const { graph } of workflows) {
    const configured = settings.workflows[graph.name] ?? {};
    const path = `workflows.${graph.name}`;
    if (lacksApprovers(graph, configured)) {
      const advice = `Set ${path}.review.approvers, or ${path}.enabled: false.`;
      exam.note(path, "warning", `It reviews money and has no approvers, so it starts nothing. ${advice}`);
      continue;
    }
    for (const rule of rulesOf(path, configured))
      if (rule.stages.some(({ approvers }) => approvers))
        await exam.attempt(rule.path, () => examineRule(exam, people, rule));
  }
}

function rulesOf(path: string, settings: WorkflowSettings): Rule[] {
  const { review = {}, tiers = [], policies = {} } = settings;
  const { channel } = review;
  return [
    { path: `${path}.review`, stages: stagesOf(review), channel },
    ...tiers.map((tier, index) => ({ path: `${path}.tiers[${index}]`, stages: stagesOf(review, tier), channel })),
    ...Object.keys(policies).map((name) => {
      const { review: policy = {} } = underPolicy(settings, name);
      return { path: `${path}.policies.${name}`, stages: stagesOf(policy), channel: policy.channel };
    }),
  ];
}

async function checkNamed(people: People, id: string): Promise<string> {
  if ((await eligible(people, id, 1)).length > 0) return isGroup(id) ? "It has an active member." : "Active.";
  return fault(
    isGroup(id)
      ? "This group does not exist, or has no active full member. Add one, or take it out of the configuration."
      : "This account does not exist, or is deactivated. Correct the id, or take it out of the configuration.",
  );
}

async function examineRule(exam: Examination, people: People, { path, stages, channel }: Rule): Promise<void> {
  const places = stages.reduce((sum, { quorum }) => sum + quorum, 0);
  const candidates: (string[] | undefined)[] = [];
  for (const { approvers } of stages) {
    const found: string[] = [];
    for (const id of approvers ?? []) found.push(...(await eligible(people, id, places)));
    candidates.push(approvers && found);
  }
  const problem = shortfall({ policy: { stages }, votes: [] }, candidates);
  if (problem) fault(`${problem} Name more approvers, or lower the quorum.`);

  const named = stages.flatMap(({ approvers = [] }) => approvers.filter(isResolved));
  const absent = channel && isResolved(channel) ? await people.unreached(named, channel) : [];
  if (absent.length === 0) return exam.note(path, "ok", "The quorum can be reached.");
  exam.note(
    path,
    "warning",
    `Not in the review channel: ${absent.join(", ")}. Invite them, or they cannot see its cards.`,
  );
}

/** Those whom this name lets approve. Each costs a look-up, so a large group is read only until there are `enough`. */
async function eligible(people: People, id: string, enough: number): Promise<string[]> {
  if (!isResolved(id)) return [];
  const found: string[] = [];
  for (const person of (await people.membersOf(id)) ?? [id]) {
    const { standing } = await people.lookUp(person, []);
    const counts = isGroup(id) ? standing === "member" : standing !== "deactivated";
    if (counts && found.push(person) === enough) break;
  }
  return found;
}

/** A name that Slack does not know has been reported, and is still as it was written. */
function isResolved(name: string): boolean {
  return !/^[#@]/.test(name);
}
