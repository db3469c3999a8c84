import type { Outcome } from "../../conversation/exchange.ts";
import { formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import { countedBackend, type RunRecord } from "../../journal/record.ts";
import { scoreOf, trialsStillExpected, weigh } from "./evidence.ts";
import type { BilledUsage, Results } from "./types.ts";

/** One reply as the provider counted it. Undefined where it was free, or came without counts. */
export function billedIn(outcome: Outcome): BilledUsage | undefined {
  if (outcome.kind !== "reply" || outcome.billedUsd === undefined) return undefined;
  const { inputTokens = 0, cachedTokens = 0, cacheWriteTokens = 0, outputTokens = 0, billedUsd } = outcome;
  return { inputTokens, cacheReadTokens: cachedTokens, cacheWriteTokens, outputTokens, usd: billedUsd };
}

/** Null unless every call has its counts, as a part of a bill would flatter. */
export function meanBilled(calls: readonly (BilledUsage | undefined)[], trials: number): BilledUsage | null {
  if (calls.length === 0 || calls.includes(undefined)) return null;
  const mean = (field: keyof BilledUsage): number => sum(calls, (call) => call?.[field] ?? 0) / trials;
  return {
    inputTokens: mean("inputTokens"),
    cacheReadTokens: mean("cacheReadTokens"),
    cacheWriteTokens: mean("cacheWriteTokens"),
    outputTokens: mean("outputTokens"),
    usd: mean("usd"),
  };
}

export function spentUsdOf(record: RunRecord): number | null {
  const { measuresModel, provider } = countedBackend(record);
  const isPaid = record.plan.maxUsd !== undefined && measuresModel && provider !== "replay";
  return isPaid ? sum(record.spends, ({ usd }) => usd) : null;
}

type Figures = Pick<Results, "run" | "variants">;

/** About what the trials would cost that a verdict still needs. */
function verdictCost({ header, attempts }: RunRecord, { run, variants }: Figures): string | false {
  const trialUsd = sum(variants, ({ billed }) => billed?.usd ?? 0);
  const [baseline = [], ...others] = variants.map(({ name, trials }) =>
    trials.map(({ trial }) => {
      const grades = attempts.findLast((each) => each.trial === trial)?.grades ?? [];
      return scoreOf(grades.filter(({ arm }) => arm === name));
    }),
  );
  const open = others
    .map((variant) => ({ header, measuresModel: true, baseline, variant }))
    .filter((evidence) => !weigh(evidence).final);
  if (open.length === 0 || trialUsd === 0) return false;
  const trials = Math.max(...open.map((each) => trialsStillExpected(each) ?? Number.POSITIVE_INFINITY));
  const known = `There is no verdict on correctness after ${plural(run.trials, "trial")}, at ${formatUsd(trialUsd)} each.`;
  return Number.isFinite(trials)
    ? `${known} If the arms go on as they have, one would take about ${plural(trials, "more trial")}, or ${formatUsd(trials * trialUsd)}.`
    : `${known} At this difference between the arms, more trials may never give one.`;
}

/** How far the money went in a run with no complete trial, and so about what one would cost. */
function trialCost({ header, attempts, spends }: RunRecord): string | false {
  const graded = attempts.flatMap(({ grades }) => grades);
  const wanted = header.strategies.length * header.scenario.stepIds.length;
  const usd = (sum(spends, (spend) => spend.usd) / graded.length) * wanted;
  return (
    graded.length > 0 &&
    `No trial is complete. Of the ${plural(graded.length, "step")} graded, ${graded.filter(({ passed }) => passed).length} passed. ` +
      `At that rate of spending, one trial would cost about ${formatUsd(usd)}, and a verdict takes many.`
  );
}

/** What a reader must know of the money that a run spent. */
export function billedNotes(record: RunRecord, figures: Figures): (string | false)[] {
  const { run, variants } = figures;
  if (run.spentUsd === null) return [];
  const lost = record.spends.filter(({ isWorstCase }) => isWorstCase);
  return [
    lost.length > 0 &&
      `${plural(lost.length, "request")} got no counts back from the provider. Each is in the total spent at the most that it could have cost, ${formatUsd(sum(lost, ({ usd }) => usd))} in all.`,
    variants.some(({ billed }) => !billed) &&
      "Warning: the provider did not count every reply, so the answer rests on the projection.",
    variants.length > 1 &&
      run.trials % variants.length !== 0 &&
      `The arms share the provider's cache, which favours one that runs later. With --trials a multiple of ${variants.length}, each goes first equally often.`,
    run.trials === 0 ? trialCost(record) : verdictCost(record, figures),
  ];
}
