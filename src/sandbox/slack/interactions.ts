import { z } from "zod";
import { check, checkView } from "./block-kit.js";
import { ApiError, Refusal } from "./errors.js";
import { type Answers, fillIn } from "./forms.js";
import { SENDER, TEAM } from "./identity.js";
import { commandsOf } from "./manifest.js";
import { buttonsOf, type PlacedButton } from "./reading.js";
import { issueResponseUrl, respond } from "./responses.js";
import { encodeTyped } from "./typed-text.js";
import type { Ack, Channel, Message, User, View } from "./types.js";
import { viewOnWire } from "./views.js";
import type { World } from "./world.js";

/** A button's label or action id, or one of `buttonsOf(message)`. */
export type ButtonName = string | Pick<PlacedButton, "block_id" | "action_id">;

const SubmissionAck = z.discriminatedUnion("response_action", [
  z.object({ response_action: z.literal("errors"), errors: z.record(z.string(), z.string()) }),
  z.object({ response_action: z.literal(["update", "push"]), view: z.unknown() }),
  z.object({ response_action: z.literal("clear") }),
]);

export async function sendCommand(world: World, user: User, channel: Channel, typed: string): Promise<Ack> {
  const [name = ""] = typed.split(/\s/, 1);
  const command = commandsOf(world.manifest).find((one) => one.command === name);
  if (!command) throw new Refusal(`${name} is not a valid command.`);
  const text = typed.slice(name.length).trim();
  const occasion = { user: user.id, channel: channel.id };
  const payload = {
    ...SENDER,
    command: name,
    text: command.should_escape ? encodeTyped(text, world.workspace, "command") : text,
    user_id: user.id,
    user_name: user.name,
    team_id: TEAM.id,
    team_domain: TEAM.domain,
    channel_id: channel.id,
    channel_name: channel.name,
    is_enterprise_install: "false",
    response_url: issueResponseUrl(world, occasion),
    trigger_id: world.triggers.issue(user.id),
  };
  const ack = await world.delivery.send({ type: "slash_commands", payload });
  if (ack.body?.text || ack.body?.blocks) obey(() => respond(world, occasion, ack.body));
  return ack;
}

export function sendClick(world: World, user: User, surface: Message | View, name: ButtonName): Promise<Ack> {
  const { action_id, block_id, text, value, style } = buttonNamed(surface, name);
  const actions = [{ type: "button", action_id, block_id, text, value, style, action_ts: world.history.nextTs() }];
  if ("id" in surface) {
    const container = { type: "view", view_id: surface.id };
    return interact(world, user, { type: "block_actions", actions, container, view: viewOnWire(surface) });
  }
  const { channel, ts, thread_ts, visibleTo } = surface;
  return interact(world, user, {
    type: "block_actions",
    actions,
    container: { type: "message", message_ts: ts, thread_ts, channel_id: channel, is_ephemeral: Boolean(visibleTo) },
    channel: { id: channel, name: world.workspace.channel(channel).name },
    message: visibleTo ? undefined : world.history.onWire(surface),
    state: { values: {} },
    response_url: issueResponseUrl(world, { user: user.id, channel, source: surface }),
  });
}

export async function sendSubmission(world: World, user: User, modal: View, answers: Answers): Promise<Ack> {
  if (modal.type !== "modal" || !modal.submit) throw new Refusal("This view has no submit button.");
  const view = viewOnWire(modal, fillIn(modal, answers, world.workspace));
  const ack = await interact(world, user, { type: "view_submission", view, response_urls: [] });
  if (ack.body) obey(() => followSubmissionAck(world, user, modal, ack.body));
  else if (ack.acked) world.views.close(modal.id);
  return ack;
}

export async function sendClose(world: World, user: User, modal: View): Promise<void> {
  world.views.close(modal.id);
  if (modal.type !== "modal" || !modal.notify_on_close) return;
  await interact(world, user, { type: "view_closed", view: viewOnWire(modal), is_cleared: false });
}

function followSubmissionAck({ views }: World, user: User, modal: View, body: unknown): void {
  const answer = check(SubmissionAck, body);
  if (answer.response_action === "errors") {
    const inputIds = modal.blocks.flatMap(({ type, block_id = "" }) => (type === "input" ? block_id : []));
    check(z.array(z.enum(inputIds)), Object.keys(answer.errors));
    views.showErrors(modal.id, answer.errors);
  } else if (answer.response_action === "clear") views.closeModals(user.id);
  else if (answer.response_action === "push") views.add(user.id, checkView(answer.view, "modal"));
  else views.update(modal.id, checkView(answer.view, "modal"));
}

function interact(world: World, { id, name, team_id }: User, fields: Record<string, unknown>): Promise<Ack> {
  if (!world.manifest.settings?.interactivity?.is_enabled) throw new Refusal("The manifest turns interactivity off.");
  const user = { id, username: name, name, team_id };
  const common = { ...SENDER, team: TEAM, user, is_enterprise_install: false, trigger_id: world.triggers.issue(id) };
  return world.delivery.send({ type: "interactive", payload: { ...common, ...fields } });
}

function buttonNamed(surface: Message | View, name: ButtonName): PlacedButton {
  const buttons = buttonsOf(surface);
  const button = buttons.find(({ label, action_id, block_id }) =>
    typeof name === "string"
      ? name === label || name === action_id
      : name.block_id === block_id && name.action_id === action_id,
  );
  if (button) return button;
  const labels = buttons.map(({ label }) => label).join(", ") || "none";
  throw new Refusal(`There is no button ${JSON.stringify(name)}. The buttons are: ${labels}.`);
}

/** An ack has no answer, so a fault in one is shown to the person instead of to the app. */
function obey(followAck: () => void): void {
  try {
    followAck();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    throw new Refusal(`Slack refused the app's answer: ${error.code} ${JSON.stringify(error.details)}`);
  }
}
