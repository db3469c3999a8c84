import { formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { CostedLogs } from "./batch/cost-logs.ts";
import { FALLBACK_PRICE } from "./defaults.ts";
import type { WhatIfTotal } from "./findings.ts";
import { modelName } from "./names.ts";
import type { SessionCosts } from "./session/costs.ts";

export const THINKING_WARNING =
  "From Claude Fable 5.1 and the 5.5 models on, changing an earlier tool result invalidates the signed thinking after it.";

/** One or two can be bad luck. */
const LEAST_MISSES = 3;

/** What was left out of a log, but for images and the like, whose tokens are in the recorded counts. */
export const unreadIn = ({
  passedOver,
}: Pick<SessionCosts, "passedOver">): [reason: string, count: number][] =>
  Object.entries(passedOver).filter(([reason]) => !/^(image|document|file|audio)$/.test(reason));

const distinct = (names: readonly string[]): string => [...new Set(names)].join(", ");

/** `isOwnPrice` is false where `--price` replaces each request's own model. */
function notesOnPrices({ sessions }: CostedLogs, isOwnPrice: boolean): (string | false)[] {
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
  ];
}

const notesOnCopies = ({ copiedRequests }: CostedLogs): (string | false)[] => [
  copiedRequests > 0 &&
    `Counted once: ${plural(copiedRequests, "request")} repeated in resumed or forked logs.`,
];

function noteOnMissingOutput({ sessions }: CostedLogs): string | false {
  const missing = sessions.flatMap(({ requests }) => requests.flatMap((each) => each.missing ?? []));
  return (
    missing.length > 0 &&
    `The total is about ${formatUsd(sum(missing, ({ usd }) => usd))} too low: ` +
      `in ${plural(missing.length, "request")}, the log counts fewer output tokens than the reply holds.`
  );
}

export function notesOnTotals(logs: CostedLogs, isOwnPrice: boolean): string[] {
  const unrecorded = logs.sessions.filter(({ recorded }) => !recorded).length;
  const damaged = logs.sessions.filter((session) => unreadIn(session).length > 0).length;
  return [
    unrecorded > 0 && `Left out: ${plural(unrecorded, "log")} with no recorded usage.`,
    damaged > 0 && `Lines were passed over in ${plural(damaged, "log")}. analyze --all names them.`,
    ...notesOnPrices(logs, isOwnPrice),
    noteOnMissingOutput(logs),
    ...notesOnCopies(logs),
  ].filter((note) => note !== false);
}

/** What a reader must know to trust the figures. */
export function notesOnAnalysis(
  logs: CostedLogs<SessionCosts>,
  isOwnPrice: boolean,
  whatIf: readonly WhatIfTotal[],
  hasVersus: boolean,
): string[] {
  const { sessions } = logs;
  const journals = sessions.filter(({ client }) => client === "journal").length;
  const unrecorded = sessions.filter(({ recorded }) => !recorded).length - journals;
  const uncached = sessions.filter(
    ({ recorded, cacheBreaks }) =>
      recorded?.cacheReadTokens === 0 &&
      cacheBreaks.filter(({ cause }) => cause === "unexplained").length >= LEAST_MISSES,
  ).length;
  const totalsOnly = sessions.filter((session) => session.totalsOnly);
  const unknownCaches = distinct(sessions.flatMap((each) => each.unknownCaches));
  const rewriters = distinct(
    whatIf.filter((each) => each.invalidatesThinking).map(({ strategy }) => strategy),
  );
  // The most important first, as one screen may have room for only some.
  return [
    hasVersus && "The total and the advice are of the logs before the change, without those of --versus.",
    ...notesOnPrices(logs, isOwnPrice),
    uncached > 0 &&
      `In ${plural(uncached, "session")}, nothing was ever read from the cache. Check that your gateway or provider caches prompts.`,
    unknownCaches !== "" &&
      `No cache rules are known for ${unknownCaches}, so its simulated dollars are without cache, and too high. ` +
        "Give the rules with --prices FILE.",
    unrecorded > 0 &&
      `No token counts are recorded in ${plural(unrecorded, "log")}, so the dollars there are simulated, ` +
        "from a count that is exact only for OpenAI's models.",
    journals > 0 &&
      "A journal's tokens are counted locally and its dollars are simulated, as in the run's own report.",
    noteOnMissingOutput(logs),
    totalsOnly.length > 0 &&
      `No saving can be simulated for ${plural(totalsOnly.length, "log")} (${distinct(totalsOnly.map(({ client }) => client))}) ` +
        "with totals alone.",
    ...notesOnCopies(logs),
    rewriters !== "" && `${THINKING_WARNING} These strategies would have done so: ${rewriters}.`,
  ].filter((note) => note !== false);
}
