import { hasUnknownCache } from "../accounting/prices/charge.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import type { PriceCard } from "../core/price-card.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { Charge } from "../logs/count-once.ts";
import { JOURNAL_FORMAT } from "../logs/formats/journal.ts";
import type { LoggedSession } from "../logs/read-sessions.ts";
import { modelName } from "./names.ts";
import { FALLBACK_PRICE } from "./pricing/prices.ts";
import { requestsOf } from "./pricing/recorded.ts";
import type { Session, WhatIfTotal } from "./types.ts";

export const THINKING_WARNING =
  "On Claude Fable 5.1 and the 5.5 models, changing an earlier tool result invalidates the signed thinking after it.";

export interface ReadFacts {
  readonly sessions: readonly LoggedSession[];
  readonly copiedRequests: number;
  readonly unpriced: readonly Charge[];
  /** False where `--price` replaces each request's own model. */
  readonly isOwnPrice: boolean;
}

const distinct = (names: readonly string[]): string => [...new Set(names)].join(", ");
const hasUsage = ({ charges }: LoggedSession): boolean => charges.some(({ usage }) => usage);
const isNamed = ({ asked, side }: Charge): boolean =>
  asked.model !== undefined || side?.reportedUsd !== undefined;

function notesOnPrices({ sessions, copiedRequests, unpriced, isOwnPrice }: ReadFacts): (string | false)[] {
  return [
    unpriced.length > 0 &&
      `No price is known for ${distinct(unpriced.map(({ asked }) => modelName(asked.model)))}, so the dollars leave out ` +
        `${plural(sum(unpriced, requestsOf), "request")}. Give rates with --prices FILE, or choose a --price.`,
    isOwnPrice &&
      sessions.some(({ charges }) => !charges.every(isNamed)) &&
      `Logs that name no model are priced as ${FALLBACK_PRICE}. Choose another with --price.`,
    copiedRequests > 0 &&
      `Counted once: ${plural(copiedRequests, "request")} repeated in resumed or forked logs.`,
  ];
}

export function notesOnTotals(facts: ReadFacts): string[] {
  const unrecorded = facts.sessions.filter((session) => !hasUsage(session)).length;
  const damaged = facts.sessions.filter(({ passedOver }) => passedOver.size > 0).length;
  return [
    unrecorded > 0 && `Left out: ${plural(unrecorded, "log")} with no recorded usage.`,
    damaged > 0 && `Lines were passed over in ${plural(damaged, "log")}. Without --by, analyze names them.`,
    ...notesOnPrices(facts),
  ].filter((note) => note !== false);
}

/** What a reader must know to trust the figures. */
export function notesOnAnalysis(
  facts: ReadFacts,
  sessions: readonly Session[],
  cards: readonly PriceCard[],
  whatIf: readonly WhatIfTotal[],
): string[] {
  const placeholders = sessions.map(({ placeholderOutputs }) => placeholderOutputs);
  const requests = sum(placeholders, (each) => each.requests);
  const journals = sessions.filter(({ format }) => format === JOURNAL_FORMAT).length;
  const unrecorded = sessions.filter(({ recorded }) => !recorded).length - journals;
  const totalsOnly = sessions.filter((session) => session.totalsOnly);
  const unknownCaches = distinct(cards.filter(hasUnknownCache).map(({ name }) => name));
  const rewriters = distinct(
    whatIf.filter((each) => each.invalidatesThinking).map(({ strategy }) => strategy),
  );
  return [
    requests > 0 &&
      `Placeholder output counts in ${plural(requests, "request")}: the replies' text holds at least ` +
        `${formatCount(sum(placeholders, ({ tokens }) => tokens))} more tokens ` +
        `(${formatUsd(sum(placeholders, ({ usd }) => usd))}) than the recorded figures.`,
    totalsOnly.length > 0 &&
      `Totals alone are recorded in ${plural(totalsOnly.length, "log")} (${distinct(totalsOnly.map(({ format }) => format))}), ` +
        "which allows no what-if.",
    unknownCaches !== "" &&
      `No cache rules are known for ${unknownCaches}. Recorded cache reads are billed at the cached rate, ` +
        "but simulated dollars are without cache, and too high. Give the rules with --prices FILE.",
    unrecorded > 0 &&
      `No usage is recorded in ${plural(unrecorded, "log")}: tokens there are counted locally, which is exact only for ` +
        "OpenAI's models, and the dollars are simulated.",
    journals > 0 &&
      "A journal's tokens are counted locally, and its dollars are simulated at the run's first price. For an arm " +
        "that rewrote its history they are too high: token-bench report gives the run's own.",
    rewriters !== "" && `${THINKING_WARNING} These would have done so: ${rewriters}.`,
    ...notesOnPrices(facts),
  ].filter((note) => note !== false);
}
