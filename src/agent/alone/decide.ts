import { CountersignError } from "../../workflow/errors.js";
import type { Json } from "../../workflow/json.js";
import type { Request, View } from "../../workflow/request.js";

type Verdict = boolean | { reject: string };
export type Approve = (request: { subject: Json; view: View }) => Verdict | Promise<Verdict>;

export type Asked = Pick<Request, "kind" | "subject" | "view">;
export type Decided = { decision: "approve" | "reject"; feedback: string };

export async function decide({ kind, subject, view }: Asked, approve: Approve | undefined): Promise<Decided> {
  if (!approve || kind !== "review") {
    const remedy = kind === "review" ? "Pass `approve`, or put" : "Put";
    throw new CountersignError(
      "needs-person",
      `This needs a person: ${view.title}. ${remedy} the agent in a workflow.`,
    );
  }
  const verdict = await approve(structuredClone({ subject, view }));
  if (verdict === true) return { decision: "approve", feedback: "" };
  return { decision: "reject", feedback: (verdict ? verdict.reject : undefined) ?? "" };
}
