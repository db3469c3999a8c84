import { formatCount, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { CostedLogs } from "./batch/cost-logs.ts";
import { FALLBACK_PRICE } from "./defaults.ts";
import { modelName } from "./names.ts";
import type { SessionCosts } from "./session-costs.ts";
import type { WhatIfTotal } from "./types.ts";

export const THINKING_WARNING =
  "On Claude Fable 5.1 and the 5.5 models, changing an earlier tool result invalidates the signed thinking after it.";

const distinct = (names: readonly string[]): string => [...new Set(names)].join(", ");

/** `isOwnPrice` is false where `--price` replaces each request's own model. */
function notesOnPrices({ sessions, copiedRequests }: CostedLogs, isOwnPrice: boolean): (string | false)[] {
  const unpriced = sessions.flatMap(({ requests }) => requests.filter(({ isPriced }) => !isPriced));
  return [
    unpriced.length > 0 &&
      `No price is known for ${distinct(unpriced.map(({ model }) => modelName(model)))}, so the dollars leave out ` +
        `${plural(
          sum(unpriced, ({ requests }) => requests),
          "request",
        )}. Give rates with --prices FILE, or choose a --price.`,
    isOwnPrice &&
      sessions.some(({ lacksModel }) => lacksModel) &&
      `Logs that name no model are priced as ${FALLBACK_PRICE}. Choose another with --price.`,
    copiedRequests > 0 &&
      `Counted once: ${plural(copiedRequests, "request")} repeated in resumed or forked logs.`,
  ];
}

export function notesOnTotals(logs: CostedLogs, isOwnPrice: boolean): string[] {
  const unrecorded = logs.sessions.filter(({ recorded }) => !recorded).length;
  const damaged = logs.sessions.filter(({ passedOver }) => Object.keys(passedOver).length > 0).length;
  return [
    unrecorded > 0 && `Left out: ${plural(unrecorded, "log")} with no recorded usage.`,
    damaged > 0 && `Lines were passed over in ${plural(damaged, "log")}. Without --by, analyze names them.`,
    ...notesOnPrices(logs, isOwnPrice),
  ].filter((note) => note !== false);
}

/** What a reader must know to trust the figures. */
export function notesOnAnalysis(
  logs: CostedLogs<SessionCosts>,
  isOwnPrice: boolean,
  whatIf: readonly WhatIfTotal[],
): string[] {
  const { sessions } = logs;
  const placeholders = sessions.map(({ placeholderOutputs }) => placeholderOutputs);
  const requests = sum(placeholders, (each) => each.requests);
  const journals = sessions.filter(({ client }) => client === "journal").length;
  const unrecorded = sessions.filter(({ recorded }) => !recorded).length - journals;
  const totalsOnly = sessions.filter((session) => session.totalsOnly);
  const unknownCaches = distinct(sessions.flatMap((each) => each.unknownCaches));
  const rewriters = distinct(
    whatIf.filter((each) => each.invalidatesThinking).map(({ strategy }) => strategy),
  );
  return [
    requests > 0 &&
      `Placeholder output counts in ${plural(requests, "request")}: the replies' text holds at least ` +
        `${formatCount(sum(placeholders, ({ tokens }) => tokens))} more tokens ` +
        `(${formatUsd(sum(placeholders, ({ usd }) => usd))}) than the recorded figures.`,
    totalsOnly.length > 0 &&
      `Totals alone are recorded in ${plural(totalsOnly.length, "log")} (${distinct(totalsOnly.map(({ client }) => client))}), ` +
        "which allows no what-if.",
    unknownCaches !== "" &&
      `No cache rules are known for ${unknownCaches}. Recorded cache reads are billed at the cached rate, ` +
        "but simulated dollars are without cache, and too high. Give the rules with --prices FILE.",
    unrecorded > 0 &&
      `No usage is recorded in ${plural(unrecorded, "log")}: tokens there are counted locally, which is exact only for ` +
        "OpenAI's models, and the dollars are simulated.",
    journals > 0 &&
      "A journal's tokens are counted locally and its dollars are simulated, as in the run's own report.",
    rewriters !== "" && `${THINKING_WARNING} These would have done so: ${rewriters}.`,
    ...notesOnPrices(logs, isOwnPrice),
  ].filter((note) => note !== false);
}
