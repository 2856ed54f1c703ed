import { SkillcorpusError } from "../../support/errors.js";
import { number } from "../../support/text.js";

/** The token budget is spent. What was done is kept, so the same call goes on with a fresh one. */
export class BudgetError extends SkillcorpusError {
  override name = "BudgetError";
}

/** Counts what one run pays for. */
export class TokenBudget {
  tokens = 0;
  calls = 0;

  constructor(private readonly budget = Number.POSITIVE_INFINITY) {}

  /** Before each call. Calls that are under way may still pass the budget. */
  check(): void {
    if (this.tokens < this.budget) return;
    throw new BudgetError(
      `The budget of ${number(this.budget)} tokens is spent. Run the same command to go on with as many again, or raise --budget.`,
    );
  }

  add({ tokens, calls }: { tokens: number; calls: number }): void {
    this.tokens += tokens;
    this.calls += calls;
  }
}

export const DEFAULT_BUDGET = 2_000_000;
