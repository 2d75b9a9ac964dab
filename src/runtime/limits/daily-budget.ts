import type { Database, Statement } from "../../store/database.js";
import { addTokens, tokensOn } from "../../store/token-days.js";
import { DAY } from "../../workflow/duration.js";
import { StepError } from "../../workflow/errors.js";
import type { Clock } from "../clock.js";

export const DAILY_TOKENS = "daily-tokens";

/** Tokens that count at once, and are stored with a commit that is due anyway. */
export interface Tab {
  add(tokens: number): void;
  /** Stores what is on the tab. It stays there until these have been committed. */
  statements(): Statement[];
  /** Stores what no commit has taken, as when a run was cancelled in mid-step. */
  close(): Promise<void>;
}

/** The tokens of one day, of all processes on the database. */
export class DailyBudget {
  readonly #db: Database;
  readonly #clock: Clock;
  readonly #limit: number;
  #stored = { day: 0, tokens: 0 };
  #onTabs = 0;

  constructor(db: Database, clock: Clock, limit: number) {
    this.#db = db;
    this.#clock = clock;
    this.#limit = limit;
  }

  /** For whoever starts a run while the day's tokens are used up. It reads nothing, so an ack can afford it. */
  get notice(): string | undefined {
    const stored = this.#stored.day === this.#today ? this.#stored.tokens : 0;
    if (stored + this.#onTabs < this.#limit) return undefined;
    return `Today's tokens are used up (limits.tokensPerDay is ${this.#limit}). Whatever needs a model waits until midnight UTC, or until the limit is raised.`;
  }

  async refresh(): Promise<void> {
    const day = this.#today;
    this.#stored = { day, tokens: await tokensOn(this.#db, day) };
  }

  async check(): Promise<void> {
    await this.refresh();
    const { notice } = this;
    if (notice)
      throw new StepError(DAILY_TOKENS, notice, { transient: true, retryAfterMs: DAY - (this.#clock.now() % DAY) });
  }

  openTab(): Tab {
    let owed = 0;
    const add = (tokens: number): void => {
      owed += tokens;
      this.#onTabs += tokens;
    };
    const statements = (): Statement[] => {
      const [day, tokens] = [this.#today, owed];
      const onCommit = (): void => {
        add(-tokens);
        this.#stored = { day, tokens: tokens + (this.#stored.day === day ? this.#stored.tokens : 0) };
      };
      return tokens > 0 ? [{ ...addTokens(day, Math.round(tokens)), onCommit }] : [];
    };
    const close = async (): Promise<void> => {
      try {
        if (owed > 0) await this.#db.commit(statements());
      } catch {
        // A database that fails is reported by the runs that it stalls.
        add(-owed);
      }
    };
    return { add, statements, close };
  }

  get #today(): number {
    return Math.floor(this.#clock.now() / DAY);
  }
}
