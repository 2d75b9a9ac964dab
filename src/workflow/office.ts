import type { Readable } from "node:stream";
import { z } from "zod";
import { Callback, CheckedLater, checkOptions, Flag, having, type OptionSchemas, Schema, Text } from "./arguments.js";
import type { Duration } from "./duration.js";
import type { Json } from "./json.js";
import type { Collection, Records } from "./records.js";

/** What a workflow has at hand, inside a run or outside of any. */
export interface Office {
  /** True in the sandbox and in `countersign run`, where nothing real may be touched. */
  readonly rehearsal: boolean;
  now(): Date;
  records<T>(collection: Collection<T>): Records<T>;
  /** The workflow's own keys in the configuration. Pass the schema that the workflow declares. */
  settings<Own extends z.ZodObject>(schema: Own): z.output<Own>;
  /** Whether a run is still running, waiting or stalled. */
  isOpen(runId: string): Promise<boolean>;
}

export interface SubcommandCall<Input> {
  input: Input;
  by: string;
  /** Present if the subcommand takes one. `open` gives its bytes afresh each time. */
  file?: { name: string; open(): Readable };
  /** Says how far it has come. */
  progress(text: string): void;
}

/** `text` is Markdown for people, and `value` is what the command line prints instead if it is set. */
export interface SubcommandResult {
  text: string;
  value?: Json;
  file?: { name: string; content: string };
}

/** Something that a workflow's approvers can do besides starting it, in Slack and on the command line. */
export interface Subcommand<Input = unknown> {
  description: string;
  input?: z.ZodType<Input>;
  takesFile?: boolean;
  /** After a crash it may run again for the same call. Throw a `CountersignError` to say what is wrong. */
  run(call: SubcommandCall<Input>, office: Office): Promise<SubcommandResult>;
}

/** Types a subcommand's input from its schema. */
export function subcommand<Input = undefined>(definition: Subcommand<Input>): Subcommand {
  checkOptions("subcommand()", definition, {
    description: Text,
    input: Schema.optional(),
    takesFile: Flag.optional(),
    run: Callback,
  });
  return definition as Subcommand;
}

export interface PeriodicOffice extends Office {
  /** Starts a run of this workflow for the requester of an earlier one, and in the same place. Once per key. */
  followUp(runId: string, key: string, input: unknown): Promise<void>;
  /** Posts Markdown in the thread of a run's newest card. Once per key. */
  tell(runId: string, key: string, text: string): Promise<void>;
}

/** The keys under `workflows.NAME` that every workflow has. */
export const BUILT_IN_SETTINGS: readonly string[] = ["enabled", "command", "review", "policies", "tiers", "publish"];

/** A workflow's own keys, out of all that is configured for it. */
export function ownSettings<Own extends z.ZodObject>(schema: Own, configured: object = {}): z.output<Own> {
  const own = Object.entries(configured).filter(([key]) => Object.hasOwn(schema.shape, key));
  return schema.parse(Object.fromEntries(own));
}

/** What `startsInPrivate`, `publishesFiles` and `checks` are given, in whatever type the workflow declares for it. */
export function declaredSettings({ settings }: Extras, configured: object | undefined): never {
  return (settings ? ownSettings(settings, configured) : {}) as never;
}

/** Something that a workflow needs of its surroundings, such as a key. */
export interface SetupCheck {
  name: string;
  /** Start-up leaves it out. Set it if the check calls a service, whose outage must not keep the app from starting. */
  doctorOnly?: boolean;
  /** Says what it found in order, or throws an error that says how to mend it. It must change nothing. */
  run(): string | Promise<string>;
}

/** What a workflow can declare besides its graph. */
export interface Extras {
  /** Keys of its own under `workflows.NAME` in the configuration. */
  settings?: z.ZodObject;
  /** Applied to all that people type, before it is first stored. Applying it twice must change nothing more. */
  clean?: (text: string) => string;
  /** For a run that begins with a preview: its progress and faults are shown only to its requester until then. */
  startsInPrivate?: (input: never, settings: never) => boolean;
  /** Whether, with these settings, `ctx.publish` is given files. The Slack app then asks for the scope to upload. */
  publishesFiles?: (settings: never) => boolean;
  /** For `countersign doctor` and, outside the sandbox, for start-up, which stops if one fails. */
  checks?: (settings: never) => SetupCheck[];
  /** It gets no command in Slack, and is started through the API. */
  forPrograms?: boolean;
  subcommands?: Record<string, Subcommand>;
  /** The agents that admins can chat with in the console. */
  agents?: readonly { readonly name: string; readonly description?: string; readonly "~speaker": true }[];
  /** Work that belongs to no one run, such as asking a service what became of earlier effects. */
  periodic?: { every: Duration; run(office: PeriodicOffice): Promise<void> };
}

export const EXTRAS: OptionSchemas<Extras> = {
  settings: having("shape", "a zod object").optional(),
  clean: Callback.optional(),
  startsInPrivate: Callback.optional(),
  publishesFiles: Callback.optional(),
  checks: Callback.optional(),
  forPrograms: Flag.optional(),
  subcommands: z.record(Text, having("run", "a subcommand")).optional(),
  agents: z.array(having("~speaker", "an agent")).optional(),
  periodic: z.strictObject({ every: CheckedLater, run: Callback }).optional(),
};
