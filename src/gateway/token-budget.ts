import { StoppedError } from "../core/errors.ts";
import { formatCount } from "../core/format.ts";

export class TokenLimitReached extends StoppedError {}

/** Keeps a run inside `--max-tokens`, also with calls in flight. */
export interface TokenBudget {
  remaining(): number;
  /** Sets aside the most that a call can use, or throws. Call the result with what it did use. */
  reserve(tokens: number): (usedTokens: number) => void;
}

export function tokenBudget(maxTokens: number | undefined, spentTokens: number): TokenBudget {
  let remaining = (maxTokens ?? Number.POSITIVE_INFINITY) - spentTokens;
  return {
    remaining: () => remaining,
    reserve(tokens) {
      if (tokens > remaining) {
        throw new TokenLimitReached(
          `The next call could pass --max-tokens ${formatCount(maxTokens ?? 0)}. Raise it to go on.`,
        );
      }
      remaining -= tokens;
      return (usedTokens) => {
        remaining += tokens - usedTokens;
      };
    },
  };
}
