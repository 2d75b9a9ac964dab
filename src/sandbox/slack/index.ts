export { Refusal } from "./errors.js";
export type { Fault, FaultHandle } from "./faults.js";
export type { Manifest } from "./manifest.js";
export type { Person } from "./person.js";
export { buttonsOf, textOf } from "./reading.js";
export { type SlackStandIn, type SlackStandInOptions, startSlackStandIn } from "./stand-in.js";
export type { Ack, Message, SlackEvent, View } from "./types.js";
export type { Call } from "./web-api.js";
