import { z } from "zod";
import { Callback, checkOptions, Flag, having, Schema, Text } from "../workflow/arguments.js";
import type { Host } from "../workflow/context.js";
import { jsonSchemaOf } from "../workflow/form.js";
import type { ReviewNode, ReviewPort, Source, Target } from "../workflow/graph.js";
import { type Json, storable } from "../workflow/json.js";
import type { Money, Request, View } from "../workflow/request.js";
import type { Decision, HumanReviewRequest, RequestResponse } from "./request.js";
import { checkedView } from "./view.js";

export interface HumanReviewOptions<Subject extends z.ZodType> {
  id: string;
  subject: Subject;
  /** Show everything that the approval will cause: a reviewer can only approve what they see. */
  show: (subject: z.output<Subject>) => View;
  /** Adds the Edit button. `apply` returns the subject with the new text in it, or throws to say why it cannot. */
  edit?: {
    text: (subject: z.output<Subject>) => string;
    apply: (subject: z.output<Subject>, text: string) => z.input<Subject>;
  };
  /** Takes the Revise button off the card for a subject of which it is false. */
  revisable?: (subject: z.output<Subject>) => boolean;
  /** Makes this a review of money: it has no default approver, and the amount picks its tier. */
  amount?: (subject: z.output<Subject>) => Money;
  /**
   * Makes this the requester's own look at the subject, in their direct messages. Its `approved` port then means only
   * "send it for review", so lead it to a real review.
   */
  preview?: boolean;
  /**
   * Adds a button that resumes the run, as a new one, from the checkpoint before the node `from`. What the person fills
   * into `form` is set in the shared state.
   */
  rerun?: { label: string; from: { id: string }; form: z.ZodObject };
}

/** Where answers of one kind leave a review. It is also their schema, to be used as an executor's input. */
type Port<Subject, Kind extends Decision> = Source<RequestResponse<Subject, Kind>> &
  z.ZodType<RequestResponse<Subject, Kind>, RequestResponse<Subject, Kind>>;

export interface HumanReview<In, Subject> extends Target<In> {
  readonly id: string;
  readonly "~source": { "An edge starts at one of a review's ports: .approved, .revised or .rejected": never };
  readonly approved: Port<Subject, "approve">;
  /** If no edge starts here, the card has no Revise button. */
  readonly revised: Port<Subject, "revise">;
  /** If no edge starts here, a rejection ends the run. */
  readonly rejected: Port<Subject, "reject">;
}

const PORTS = { approve: "approved", revise: "revised", reject: "rejected" } as const satisfies Record<
  Decision,
  ReviewPort
>;

const Amount = z.object({ value: z.number().min(0), currency: z.string().length(3).toUpperCase() });

/** A node at which the run waits, at no cost, until an entitled person decides. */
export function humanReview<Subject extends z.ZodType>(
  options: HumanReviewOptions<Subject>,
): HumanReview<z.input<Subject>, z.output<Subject>> {
  checkOptions("humanReview()", options, {
    id: Text,
    subject: Schema,
    show: Callback,
    edit: z.strictObject({ text: Callback, apply: Callback }).optional(),
    revisable: Callback.optional(),
    amount: Callback.optional(),
    preview: Flag.optional(),
    rerun: z.strictObject({ label: Text, from: having("id", "a step"), form: Schema }).optional(),
  });
  const { id, subject, show, edit, revisable: mayRevise = () => true, amount, preview, rerun } = options;
  const copy = (value: Json): z.output<Subject> => storable(value) as z.output<Subject>;
  const node: ReviewNode = {
    kind: "review",
    id,
    input: subject,
    money: amount !== undefined,
    request: (value, { revisable, editable }) => ({
      ...reviewRequest(value, show(copy(value)), revisable && mayRevise(copy(value))),
      ...(edit && editable && { editable: z.string().parse(edit.text(copy(value))) }),
      ...(preview && { askOf: "requester" }),
      ...(rerun && { rerun: { label: rerun.label, from: rerun.from.id, form: jsonSchemaOf(rerun.form) } }),
      ...(amount && { amount: Amount.parse(amount(copy(value))) }),
    }),
    outcomeOf(answer) {
      const { decision, value } = answer as { decision: Decision | "edit"; value: string };
      return decision === "edit" ? { edited: value } : { port: PORTS[decision] };
    },
    applyEdit: edit && ((value, text) => edit.apply(copy(value), text)),
  };

  function port<Kind extends Decision>(decision: Kind): Port<z.output<Subject>, Kind> {
    const schema = z.object({
      // The subject passes unparsed: the branch must receive exactly what was approved.
      request: z.custom<HumanReviewRequest>((request) => typeof request === "object" && request !== null),
      decision: z.literal(decision),
      feedback: z.string(),
      by: z.string(),
      at: z.string(),
    });
    return Object.assign(schema, { "~source": { node, port: PORTS[decision] } }) as never;
  }

  const ports = { approved: port("approve"), revised: port("revise"), rejected: port("reject") };
  return { id, "~target": { node }, "~source": undefined as never, ...ports };
}

/** A review from inside a step, such as that of a tool call. It suspends the step until someone decides. */
export function requireReview(host: Host, subject: Json, view: View): RequestResponse<Json, "approve" | "reject"> {
  return host.request(reviewRequest(subject, view, false)) as RequestResponse<Json, "approve" | "reject">;
}

function reviewRequest(subject: Json, view: View, revisable: boolean): Request {
  return { kind: "review", subject, view: checkedView(view), revisable };
}
