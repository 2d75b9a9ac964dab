import { WORKSPACE } from "../../runtime/audit/index.js";
import { callSubcommand, type Offer, offersOf } from "../../runtime/subcommands.js";
import { CountersignError, messageOf, StepError } from "../../workflow/errors.js";
import type { SubcommandCall } from "../../workflow/office.js";
import type { Desk } from "../desk.js";
import { isRefusal } from "../errors.js";
import type { IncomingOf } from "../in/incoming.js";
import type { Turn } from "../in/turn.js";
import { safe } from "../views/blocks.js";
import { permitted } from "./access.js";
import { fileTakers } from "./intake.js";
import { inputOf, splitCall } from "./naming.js";
import { Progress } from "./progress.js";
import { type Outcome, report } from "./report.js";
import { Spool } from "./spool.js";

const DOWNLOAD_ATTEMPTS = 3;

/** A subcommand that was typed after its workflow's command. */
export async function handleSubcommand(
  desk: Desk,
  { done }: Turn,
  { from, workflow, name, input }: IncomingOf<"subcommand">,
): Promise<void> {
  const offer = desk.commands.flatMap(offersOf).find((each) => each.workflow === workflow && each.name === name);
  if (!offer) throw new CountersignError("unknown-subcommand", `${workflow} no longer has "${name}".`);
  await permitted(desk, [offer], from.user);
  const outcome = await attempt(desk, offer, { input, by: from.user, progress() {} });
  await desk.engine.db.commit([done, ...(await report(desk, from, outcome))]);
}

/** A direct message with a file. One message follows the work, and becomes its answer. */
export async function handleFiles(
  desk: Desk,
  { mail, done }: Turn,
  { from, channel, files: [id = "", ...more], text }: IncomingOf<"files">,
): Promise<void> {
  const { words, options } = splitCall(text);
  const offer = await takerOf(desk, words, from.user);
  if (more.length > 0) throw new CountersignError("bad-input", "Send one file at a time.");
  const input = inputOf(offer, options);
  const file = await desk.files.describe(id);

  const place = { runId: WORKSPACE, name: `file ${mail.id}`, channel };
  const progress = await Progress.post(desk, place, `Working on “${safe(file.name)}” (\`${offer.name}\`).`);
  let outcome: Outcome;
  let spool: Spool | undefined;
  try {
    spool = await Spool.of(desk.files.download(file, desk.closing));
    const call = { input, by: from.user, file: { name: file.name, open: spool.open }, progress: progress.show };
    outcome = await attempt(desk, offer, call);
  } catch (error) {
    if (desk.closing.aborted) throw stopping();
    const mayPass = error instanceof StepError && !isRefusal(error) && mail.failures + 1 < DOWNLOAD_ATTEMPTS;
    if (mayPass) throw error;
    outcome = { failure: `“${file.name}” could not be fetched. ${messageOf(error)}` };
  } finally {
    await Promise.all([spool?.close(), progress.stop()]);
  }
  await desk.engine.db.commit([done, ...(await report(desk, from, outcome, place))]);
}

/** Text that names none of them, such as "today's export", is passed over if only one can be meant. */
async function takerOf(desk: Desk, words: string, user: string): Promise<Offer> {
  const all = fileTakers(desk);
  if (all.length === 0) throw new CountersignError("unknown-subcommand", "No workflow here takes files any more.");
  const inFull = ({ workflow, name }: Offer): string => `${workflow.toLowerCase()} ${name}`;
  const named = all.filter((offer) => words === offer.name || words === inFull(offer));
  const allowed = await permitted(desk, named.length > 0 ? named : all, user);
  if (allowed.length === 1) return allowed[0] as Offer;
  const choices = allowed.map((offer) => `"${inFull(offer)}"`).join(" or ");
  throw new CountersignError("ambiguous", `What is the file for? Send it again with the text ${choices}.`);
}

/** A subcommand's own failure is its answer. A shutdown does not wait for it: it runs again at the next start. */
function attempt(desk: Desk, offer: Offer, call: SubcommandCall<unknown>): Promise<Outcome> {
  const { closing, engine } = desk;
  const failed = (error: unknown): Outcome => {
    if (!(error instanceof CountersignError || closing.aborted))
      engine.log.error({ err: error, workflow: offer.workflow, subcommand: offer.name }, "A subcommand failed");
    return { failure: `"${offer.name}" failed. ${messageOf(error)}` };
  };
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(stopping());
    if (closing.aborted) return abandon();
    closing.addEventListener("abort", abandon);
    callSubcommand(engine, offer, call)
      .catch(failed)
      .then(resolve)
      .finally(() => closing.removeEventListener("abort", abandon));
  });
}

function stopping(): StepError {
  return new StepError("stopping", "Countersign is stopping.", { transient: true, retryAfterMs: 1000 });
}
