export { Refusal } from "./errors.js";
export type { Person } from "./person.js";
export { buttonsOf, textOf } from "./reading.js";
export { type SlackStandIn, type SlackStandInOptions, startSlackStandIn } from "./stand-in.js";
export type { Ack, Message, View } from "./types.js";
