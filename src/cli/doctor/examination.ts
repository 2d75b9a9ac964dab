import { messageOf } from "../../workflow/errors.js";

export interface Finding {
  check: string;
  /** A warning may be intended. A check is skipped if it cannot be made, as when another has failed. */
  status: "ok" | "warning" | "failed" | "skipped";
  /** What was found and, if it is wrong, how to mend it. */
  message: string;
}

/** Collects findings, so that one fault does not hide the next. */
export class Examination {
  readonly findings: Finding[] = [];
  readonly #onFinding: (finding: Finding) => void;

  constructor(onFinding: (finding: Finding) => void) {
    this.#onFinding = onFinding;
  }

  note(check: string, status: Finding["status"], message: string): void {
    const finding = { check, status, message };
    this.findings.push(finding);
    this.#onFinding(finding);
  }

  /** What `work` gives. If it throws, that is noted as a failure. */
  async attempt<T>(check: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.note(check, "failed", messageOf(error));
      return undefined;
    }
  }

  /** `work` says what it found in order, or throws. */
  async check(check: string, work: () => string | Promise<string>): Promise<void> {
    await this.attempt(check, async () => this.note(check, "ok", await work()));
  }
}

export function fault(message: string): never {
  throw new Error(message);
}
