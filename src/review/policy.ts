/** Who may decide a workflow's reviews. */
export type Policy = {
  /** People and groups. Unset: any full member. */
  approvers?: string[];
  /** Whether a requester may approve their own run. */
  selfApproval?: boolean;
};

export interface Person {
  id: string;
  standing: "member" | "guest" | "bot" | "outsider" | "deactivated";
  /** Of the groups that were asked about, those this person is in. */
  groups: string[];
}

/** Only full members count through a group or by default. Anyone else must be named. */
export function isApprover({ approvers }: Policy, person: Person): boolean {
  if (approvers?.includes(person.id)) return true;
  if (person.standing !== "member") return false;
  return approvers === undefined || person.groups.some((group) => approvers.includes(group));
}
