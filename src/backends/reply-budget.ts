import type { Outcome } from "../conversation/exchange.ts";
import { formatCount } from "../core/format.ts";
import { excessTokensIn, Fault } from "../wire/fault.ts";
import type { ChatRequest } from "./types.ts";

/** A prompt that leaves less room than this is itself too long. */
const LEAST_REPLY_TOKENS = 256;
/** A provider's estimate of the prompt can differ a little from one request to the next. */
const SLACK_TOKENS = 16;

const NOTE =
  "The provider counts the reply's budget against its limits, so some requests were sent with less than --max-output-tokens.";

/**
 * Some providers refuse a short prompt because the room asked for its reply is over a limit. That is no fault of the
 * strategy's, so the request is sent again with a budget that fits.
 */
export function createBudgetFitter(notify: (line: string) => void) {
  /** A limit on output alone holds for every request to its model. */
  const outputLimits = new Map<string, number>();
  let hasSaid = false;
  return async (request: ChatRequest, send: (request: ChatRequest) => Promise<Outcome>): Promise<Outcome> => {
    let budget = Math.min(
      request.maxOutputTokens,
      outputLimits.get(request.model) ?? Number.POSITIVE_INFINITY,
    );
    for (let lastExcess = Number.POSITIVE_INFINITY; ; ) {
      try {
        const outcome = await send({ ...request, maxOutputTokens: budget });
        if (outcome.kind !== "reply" || budget === request.maxOutputTokens) return outcome;
        if (!hasSaid) notify(`${NOTE} The first had ${formatCount(budget)} tokens.`);
        hasSaid = true;
        return { ...outcome, outputLimit: budget, notes: [...(outcome.notes ?? []), NOTE] };
      } catch (error) {
        if (!(error instanceof Fault) || error.kind !== "overflow") throw error;
        const complaint = error.complaint ?? "";
        const excess = excessTokensIn(complaint);
        const isOutputLimit = /output tokens per|\bOTPM\b/i.test(complaint);
        const fitting = budget - excess - (isOutputLimit ? 0 : SLACK_TOKENS);
        // If a smaller budget did not shrink the excess, the limit does not count it.
        const helps =
          excess > 0 && excess < lastExcess && fitting >= (isOutputLimit ? 1 : LEAST_REPLY_TOKENS);
        if (!helps) {
          const namesBudget = excess <= 0 && /max_\w*tokens|output tokens/i.test(complaint);
          return {
            kind: "overflow",
            detail: error.message + (namesBudget ? " (a lower --max-output-tokens may fit)" : ""),
          };
        }
        if (isOutputLimit) outputLimits.set(request.model, fitting);
        [budget, lastExcess] = [fitting, excess];
      }
    }
  };
}
