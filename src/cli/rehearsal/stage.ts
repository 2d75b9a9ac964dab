import { createInterface, type Interface } from "node:readline";
import type { RunEventBody } from "../../runtime/events.js";
import type { View } from "../../workflow/request.js";
import { print, quoted, type Shell, write } from "../shell.js";

/** The terminal during a rehearsal: what the run is doing goes out, and answers come in. */
export class Stage {
  readonly #shell: Shell;
  readonly #label: string | undefined;
  readonly #input: Interface;
  readonly #lines: AsyncIterator<string>;
  /** Whose text is being streamed, while its line is unfinished. */
  #speaker: string | undefined;

  constructor(shell: Shell, label: string | undefined) {
    this.#shell = shell;
    this.#label = label;
    this.#input = createInterface({ input: shell.stdin, crlfDelay: Number.POSITIVE_INFINITY });
    // The iterator keeps piped lines that arrive before their question.
    this.#lines = this.#input[Symbol.asyncIterator]();
  }

  follow(event: RunEventBody): void {
    if (event.type === "executor.started")
      this.say(`▸ ${event.node}${event.attempt > 1 ? `, attempt ${event.attempt}` : ""}`);
    if (event.type === "executor.failed") this.say(`✗ ${event.node}: ${event.error}`);
    if (event.type === "message") this.quote(`To the ${event.to}:`, event.text);
    if (event.type === "text") this.#stream(`${event.node}, ${event.agent}`, event.text);
  }

  say(...lines: string[]): void {
    if (this.#speaker) write(this.#shell.stderr, "\n");
    this.#speaker = undefined;
    print(this.#shell.stderr, ...lines);
  }

  quote(heading: string, text: string): void {
    this.say("", heading, quoted(text), "");
  }

  show(heading: string, { title, body, fields = [], destination }: View): void {
    const facts = [...fields, ...(destination ? [{ label: "Goes to", value: destination }] : [])];
    const parts = [title, facts.map(({ label, value }) => `${label}: ${value}`).join("\n"), body, this.#label];
    this.quote(heading, parts.filter(Boolean).join("\n\n"));
  }

  /** The next line, or nothing at the end of the input. */
  async ask(prompt: string): Promise<string | undefined> {
    write(this.#shell.stderr, `${prompt} > `);
    const { done, value } = await this.#lines.next();
    // A terminal has shown the line as it was typed.
    if (done || !this.#shell.stdin.isTTY) print(this.#shell.stderr, done ? "" : value);
    return done ? undefined : value.trim();
  }

  close(): void {
    this.#input.close();
  }

  #stream(speaker: string, text: string): void {
    if (speaker !== this.#speaker) {
      this.say(`  ${speaker}:`);
      this.#speaker = speaker;
      write(this.#shell.stderr, "    ");
    }
    write(this.#shell.stderr, text.replaceAll("\n", "\n    "));
  }
}
