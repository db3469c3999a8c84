import { formatCount, formatPercent, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import type { Fit, Recommendation, WhatIf, WhatIfResults, WhatIfTotal } from "../findings.ts";
import { simulatorError } from "../simulator-error.ts";
import { savingOver } from "./saving.ts";

type Described = { readonly name: string; readonly about: string };

const DOUBTS = {
  "no usage": "these logs record no token counts to check that against",
  "unknown cache": "that leaves out caching, as this model's cache rules are unknown",
} as const;

/** One session's what-ifs at one price. */
export interface SessionWhatIfs {
  readonly fit: Fit;
  /** Why no measured error covers this log's what-ifs, if none does. */
  readonly doubt: keyof typeof DOUBTS | undefined;
  /** Its what-ifs start from the recorded bill, and not from a simulated one. */
  readonly isAnchored: boolean;
  readonly pricedRequests: number;
  readonly edits: number;
  readonly unseenEdits: number;
  /** The bill of the log as it happened. */
  readonly baselineUsd: number;
  readonly whatIf: readonly WhatIf[];
}

type InProject = SessionWhatIfs & { readonly project: string };

function totalWhatIfs(logs: readonly InProject[], strategies: readonly Described[]): WhatIfTotal[] {
  const baselineUsd = sum(logs, (log) => log.baselineUsd);
  const requests = sum(logs, (log) => log.pricedRequests);
  return (logs.length > 0 ? strategies : []).map(({ name, about }, index) => {
    const parts = logs.map((log) => log.whatIf[index] as WhatIf);
    const usd = sum(parts, (part) => part.usd);
    const savingUsd = baselineUsd - usd;
    const keepsConversation = parts.every((part) => part.keepsConversation);
    const byLog = logs.map(({ project, baselineUsd, edits, unseenEdits }, at) => {
      const { usdWithRereads, blindEdits } = parts[at] as WhatIf;
      return { project, baselineUsd, savedUsd: baselineUsd - usdWithRereads, edits, blindEdits, unseenEdits };
    });
    return {
      strategy: name,
      about,
      inputTokens: sum(parts, (part) => part.inputTokens),
      usd,
      usdWithRereads: sum(parts, (part) => part.usdWithRereads),
      noCacheUsd: sum(parts, (part) => part.noCacheUsd),
      helperCalls: sum(parts, (part) => part.helperCalls),
      rereads: sum(parts, (part) => part.rereads),
      keepsConversation,
      invalidatesThinking: parts.some((part) => part.invalidatesThinking),
      savingUsd,
      savingPct: baselineUsd > 0 ? (100 * savingUsd) / baselineUsd : 0,
      reReadsToErase: savingUsd > 1e-9 && usd > 0 ? Math.ceil((savingUsd * requests) / usd) : null,
      ...savingOver(byLog, { objection: !keepsConversation && "drops tasks or replies" }),
    };
  });
}

const nothing = (reason: string): Recommendation => ({
  strategy: null,
  text: `Change nothing in the history: ${reason}.`,
});

function recommend(logs: readonly SessionWhatIfs[], whatIf: readonly WhatIfTotal[]): Recommendation {
  const [best] = whatIf.filter(({ objection }) => objection === null).sort((a, b) => b.usdSaved - a.usdSaved);
  if (!best)
    return nothing(
      whatIf.some(({ unseenEdits, editsWhereChanged }) => unseenEdits > editsWhereChanged)
        ? "the agent edits through the shell, so the logs cannot show what code a strategy would hide from it"
        : "no strategy saves enough without dropping messages, or code that the agent went on to edit",
    );
  const saving = `at most ${formatUsd(best.usdSaved)} (${formatPercent(best.savedPct)}) after paying to read files again`;
  const error = simulatorError(logs.map((log) => log.fit));
  const doubt = logs[0]?.doubt;
  if (doubt || !error) return nothing(`${best.strategy} saves ${saving}, but ${DOUBTS[doubt ?? "no usage"]}`);
  if (!logs.every((log) => log.isAnchored) && best.savedPct <= error.marginPct)
    return nothing(
      `${best.strategy} saves ${saving}, which is within the simulator's error of ${formatPercent(error.marginPct)}`,
    );
  return {
    strategy: best.strategy,
    text:
      `Only if you build your own agent: ${best.strategy} saves ${saving}, ` +
      (best.edits > 0
        ? `and ${formatCount(best.blindEdits)} of ${plural(best.edits, "edit")} would have needed that.`
        : "but these logs hold no edit to judge that by."),
  };
}

export function whatIfResults(logs: readonly InProject[], strategies: readonly Described[]): WhatIfResults {
  const fitted = { simulatorError: simulatorError(logs.map((log) => log.fit)) };
  const priced = logs.filter((log) => log.pricedRequests > 0);
  const whatIf = totalWhatIfs(priced, strategies);
  if (priced.length === 0)
    return { ...fitted, whatIf, recommendation: nothing("no log has both its messages and a price") };
  const measured = priced.filter(({ doubt }) => !doubt);
  if (measured.length === 0 || measured.length === priced.length)
    return { ...fitted, whatIf, recommendation: recommend(priced, whatIf) };

  // One log's recorded usage cannot vouch for another's saving, but another's harm does count.
  const harmless = totalWhatIfs(measured, strategies).filter((_, index) => whatIf[index]?.objection === null);
  const { strategy, text } = recommend(measured, harmless);
  const only = `This counts only the ${plural(measured.length, "log")} with recorded usage.`;
  return { ...fitted, whatIf, recommendation: { strategy, text: `${text} ${only}` } };
}
