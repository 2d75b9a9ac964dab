import type { Run, Usage } from "../../store/runs.js";
import type { TokenUse } from "../../workflow/context.js";
import { StepError } from "../../workflow/errors.js";
import type { Limits } from "../../workflow/graph.js";
import type { Change } from "../change.js";
import type { Prices } from "../options.js";
import type { Tab } from "./daily-budget.js";

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cost: 0, stretch: { tokens: 0, cost: 0 } };

/** Counts what one superstep spends on models, against the limits of the run's current stretch and of the day. */
export class Meter {
  readonly #before: Usage["stretch"];
  readonly #limits: Limits;
  readonly #prices: Prices;
  readonly #tab: Tab;
  readonly #models = new Set<string>();
  readonly #spent = { inputTokens: 0, outputTokens: 0, cost: 0 };

  constructor(run: Run, limits: Limits, tab: Tab, prices: Prices = {}) {
    this.#before = (run.usage ?? NO_USAGE).stretch;
    this.#limits = limits;
    this.#prices = prices;
    this.#tab = tab;
  }

  spend({ model, inputTokens, outputTokens }: TokenUse): void {
    const price = this.#prices[model];
    this.#models.add(model);
    this.#tab.add(inputTokens + outputTokens);
    this.#spent.inputTokens += inputTokens;
    this.#spent.outputTokens += outputTokens;
    if (price) this.#spent.cost += (inputTokens * price.input + outputTokens * price.output) / 1e6;
  }

  check(): void {
    const stretch = this.#stretchFrom(this.#before);
    for (const measure of ["tokens", "cost"] as const) {
      const limit = this.#limits[measure];
      if (limit === undefined || stretch[measure] < limit) continue;
      const message = `The run has reached its budget (limits.${measure} is ${limit}) since a person last answered. Retry grants as much again.`;
      throw new StepError("limit", message);
    }
  }

  record(change: Change): void {
    if (this.#models.size === 0) return;
    const usage = change.run.usage ?? NO_USAGE;
    const { inputTokens, outputTokens, cost } = this.#spent;
    change.run.usage = {
      inputTokens: usage.inputTokens + inputTokens,
      outputTokens: usage.outputTokens + outputTokens,
      cost: usage.cost + cost,
      stretch: this.#stretchFrom(usage.stretch),
    };
    change.write(this.#tab.statements());
    change.audit({ kind: "model.used", facts: { models: [...this.#models], inputTokens, outputTokens } });
  }

  #stretchFrom({ tokens, cost }: Usage["stretch"]): Usage["stretch"] {
    return { tokens: tokens + this.#spent.inputTokens + this.#spent.outputTokens, cost: cost + this.#spent.cost };
  }
}
