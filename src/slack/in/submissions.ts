import { z } from "zod";
import type { Response } from "../../runtime/reviews/respond.js";
import { requestNamed } from "../../store/requests.js";
import { EntryError, type Form, formOf, readEntries } from "../../workflow/form.js";
import { sha256 } from "../../workflow/json.js";
import type { Desk } from "../desk.js";
import { note } from "../out/notes.js";
import { reassemble } from "../text/pieces.js";
import { entriesOf, ViewValues } from "../views/form.js";
import { feedbackForm, Purpose } from "../views/modals.js";
import { rerunOf } from "./button-modals.js";
import { startedNotice, startOf } from "./commands.js";
import { type Ack, storeFor, storeResponse } from "./intake.js";

const Submission = z.object({
  user: z.object({ id: z.string() }),
  view: z.object({
    id: z.string(),
    private_metadata: z.string().transform((text) => Purpose.parse(JSON.parse(text))),
    state: z.object({ values: ViewValues }),
  }),
});

export async function onSubmission(desk: Desk, body: unknown, ack: Ack): Promise<void> {
  const { user, view } = Submission.parse(body);
  const { private_metadata: purpose } = view;
  const { values } = view.state;
  // After a late ack, Slack lets the person submit again. The same text counts once.
  const id = `${view.id} ${sha256(JSON.stringify(values)).slice(0, 16)}`;
  const refuse = (field: string | undefined, message: string): Promise<void> =>
    ack({
      response_action: "errors",
      errors: { [(field && field in values ? field : Object.keys(values)[0]) ?? ""]: message },
    });

  try {
    if (purpose.kind === "start") {
      const command = desk.commands.find(({ graph }) => graph.name === purpose.workflow);
      if (!command) return await refuse(undefined, "This workflow is not installed any more.");
      const from = { user: user.id, channel: purpose.channel, responseUrl: purpose.responseUrl };
      const start = startOf(command, entriesOf(command.form, values), from, purpose.direct);
      const tooMany = desk.engine.starts.take(user.id);
      if (tooMany) return await refuse(undefined, tooMany.message);
      await storeFor(desk, id, start, [note(desk, from, startedNotice(desk, start))]);
    } else if (purpose.kind === "rerun") {
      const schema = (await rerunOf(desk, purpose.target))?.form ?? {};
      const filled = readEntries(formOf(schema), entriesOf(formOf(schema), values), z.fromJSONSchema(schema));
      const tooMany = desk.engine.starts.take(user.id);
      if (tooMany) return await refuse(undefined, tooMany.message);
      await storeFor(desk, id, {
        kind: "order",
        from: { user: user.id, channel: purpose.channel },
        order: "rerun",
        target: purpose.target,
        filled,
      });
    } else if ("target" in purpose) {
      const { selected_user, selected_users, selected_conversation } = values.pick?.value ?? {};
      const picked = selected_users ?? [selected_user ?? selected_conversation ?? ""];
      await storeFor(desk, id, {
        kind: "order",
        from: { user: user.id, channel: purpose.channel },
        order: purpose.kind,
        target: purpose.target,
        picked,
      });
    } else {
      const { request, thread } = purpose;
      const response = await responseIn(desk, purpose, values, user.id);
      const from = { user: user.id, channel: thread.channel };
      await storeResponse(desk, id, desk.engine.clock.now() * 1000, {
        from,
        thread,
        request,
        response,
        route: "modal",
      });
    }
  } catch (error) {
    if (error instanceof EntryError) return refuse(error.field, error.message);
    throw error;
  }
  await ack();
}

async function responseIn(
  desk: Desk,
  purpose: Extract<Purpose, { request: string }>,
  values: ViewValues,
  by: string,
): Promise<Response> {
  const read = (form: Form, schema?: z.ZodType): unknown => readEntries(form, entriesOf(form, values), schema);
  switch (purpose.kind) {
    case "edit": {
      const terms = (await requestNamed(desk.engine.db, purpose.source))?.terms;
      const typed = Object.keys(values).map((_, index) => values[`piece-${index}`]?.value?.value ?? "");
      return { decision: "edit", text: reassemble((terms?.kind === "review" && terms.editable) || "", typed), by };
    }
    case "answer": {
      const terms = (await requestNamed(desk.engine.db, purpose.request))?.terms;
      return {
        decision: "answer",
        value: terms?.kind === "question" ? read(formOf(terms.form), z.fromJSONSchema(terms.form)) : null,
        by,
      };
    }
    default:
      return { decision: purpose.kind, feedback: String(read(feedbackForm(purpose.kind)) ?? ""), by };
  }
}
