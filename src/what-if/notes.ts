import { formatCount, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { Session } from "./types.ts";

export interface NoteFacts {
  readonly sessions: readonly Session[];
  readonly copiedRequests: number;
  readonly unpricedModels: readonly string[];
  /** Prices that discount cached input by rules that are not known. */
  readonly unknownCaches: readonly string[];
  /** The price given to logs that name no model, if there were any. */
  readonly assumedPrice: string | undefined;
}

/** What a reader must know to trust the figures. */
export function notesOn(facts: NoteFacts): string[] {
  const { sessions, copiedRequests, unpricedModels, unknownCaches, assumedPrice } = facts;
  const total = (amount: (session: Session) => number): number => sum(sessions, amount);
  const placeholders = total(({ placeholderOutputs }) => placeholderOutputs.requests);
  const unrecorded = total(({ recorded }) => (recorded ? 0 : 1));
  return [
    placeholders > 0 &&
      `Placeholder output counts in ${plural(placeholders, "request")}: the replies' text holds at least ` +
        `${formatCount(total((each) => each.placeholderOutputs.tokens))} more tokens ` +
        `(${formatUsd(total((each) => each.placeholderOutputs.usd))}) than the figures above.`,
    unpricedModels.length > 0 &&
      `No price is known for ${unpricedModels.join(", ")}, so the dollars leave out ` +
        `${plural(
          total((each) => each.unpricedRequests),
          "request",
        )}. Give rates with --prices FILE, or choose a --price.`,
    unknownCaches.length > 0 &&
      `No cache rules are known for ${unknownCaches.join(", ")}. Recorded cache reads are billed at the cached rate, ` +
        "but simulated dollars and savings are without cache, and too high. Give the rules with --prices FILE.",
    unrecorded > 0 &&
      `No usage is recorded in ${plural(unrecorded, "log")}: tokens there are counted locally, which is exact only for ` +
        "OpenAI's models, and the dollars are simulated.",
    assumedPrice !== undefined &&
      `Logs that name no model are priced as ${assumedPrice}. Choose another with --price.`,
    copiedRequests > 0 &&
      `Counted once: ${plural(copiedRequests, "request")} repeated in resumed or forked logs.`,
  ].filter((note) => note !== false);
}
