import { formatCount } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import { atPrices, choiceOf } from "./recommendation.ts";
import type { Recommended, Results, StepResult, Variant } from "./types.ts";

export interface Screened {
  readonly name: string;
  readonly kept: boolean;
  readonly reason: string;
  readonly stepsPassed: number;
  /** It passed every step that the baseline did. */
  readonly keepsSteps: boolean;
  /** It lost one because its request lacked something that was in the repo. */
  readonly lacksFiles: boolean;
  readonly totalTokens: number;
  /** For one trial. */
  readonly calls: number;
  /** With cache, one for each price. */
  readonly costsUsd: readonly number[];
}

/** The results' own recommendation, in short. */
export interface Recommendation {
  readonly model: string;
  /** Null where every strategy is ruled out. */
  readonly strategy: string | null;
  /** A model's trials showed it to be no worse than the baseline, or it is a baseline that nothing rules out. */
  readonly held: boolean;
  readonly savingPct: number;
  /** The advice in a sentence, with the flag to paste. */
  readonly advice: string;
}

export interface Sweep {
  readonly schemaVersion: 1;
  /** The offline round, baseline first. It measures no model. */
  readonly screened: readonly Screened[];
  readonly recommendations: readonly Recommendation[];
  /** Model calls made, and those that the whole grid is projected to take over as many trials. */
  readonly calls: { readonly used: number; readonly fullGrid: number; readonly summary: string };
  /** The round on the model. */
  readonly results: Results;
}

const costsOf = ({ costs }: Variant): number[] => costs.map(({ withCacheUsd }) => withCacheUsd);

/** At least as good on steps and on every price, and either better on one or earlier in the grid. */
function beats(rival: Variant, variant: Variant, rivalIsEarlier: boolean): boolean {
  const leads = [
    rival.stepsPassed - variant.stepsPassed,
    ...costsOf(variant).map((cost, price) => cost - (costsOf(rival)[price] ?? 0)),
  ];
  return leads.every((lead) => lead >= 0) && (rivalIsEarlier || leads.some((lead) => lead > 0));
}

/** Decides, from an offline run of the whole grid, which recipes are worth a model's calls. */
export function screen({ variants, prices }: Results): Screened[] {
  const [baseline] = variants;
  const lostSteps = ({ steps }: Variant): StepResult[] =>
    steps.filter(({ passed }, index) => !passed && baseline?.steps[index]?.passed);
  const lacksFiles = (variant: Variant): boolean => lostSteps(variant).some(({ lackedFiles }) => lackedFiles);
  // What a model would write in a summary is unknown offline, so those recipes neither lose nor beat others here.
  // But no summary makes up for a file that was not sent.
  const usingHelper = variants.filter(
    (variant) => variant !== baseline && variant.helperCalls > 0 && !lacksFiles(variant),
  );
  const cheapestUsingHelper = prices.map(
    (_, price) => usingHelper.toSorted((a, b) => (costsOf(a)[price] ?? 0) - (costsOf(b)[price] ?? 0))[0],
  );
  const sound = variants.filter(
    (variant) => !usingHelper.includes(variant) && lostSteps(variant).length === 0,
  );

  function decide(variant: Variant): [kept: boolean, reason: string] {
    if (variant === baseline) return [true, "the baseline"];
    if (cheapestUsingHelper.includes(variant))
      return [true, "the cheapest with helper calls, which only a model can judge"];
    if (usingHelper.includes(variant)) return [false, "another recipe with helper calls is cheaper"];
    const lost = lostSteps(variant).map(({ id }) => id);
    if (lost.length > 0) return [false, `loses needed context at ${lost.join(", ")}`];
    const rival = sound.find(
      (each, index) => each !== variant && beats(each, variant, index < sound.indexOf(variant)),
    );
    return rival
      ? [false, `no better on cost or steps than ${rival.name}`]
      : [true, "keeps what is needed, and is unbeaten on cost"];
  }

  return variants.map((variant) => {
    const [kept, reason] = decide(variant);
    const { name, stepsPassed, totalTokens, calls } = variant;
    const parity = { keepsSteps: lostSteps(variant).length === 0, lacksFiles: lacksFiles(variant) };
    return { name, kept, reason, stepsPassed, ...parity, totalTokens, calls, costsUsd: costsOf(variant) };
  });
}

function recommend(advised: Recommended, results: Results): Recommendation {
  const { model, variant, tested, savingPct, why, flags } = advised;
  const advice = [`${atPrices([model], results)}, ${choiceOf(advised, results)}.`, why, flags];
  return {
    model,
    strategy: variant,
    held: tested && variant !== null,
    savingPct: savingPct ?? 0,
    advice: advice.filter(Boolean).join(" "),
  };
}

export function sweepOf(screened: readonly Screened[], results: Results): Sweep {
  const { measuresModel, callsMade, trials } = results.run;
  const used = measuresModel ? callsMade : 0;
  const fullGrid = trials * sum(screened, ({ calls }) => calls);
  const summary =
    `Model calls used: ${formatCount(used)}. The full grid of ${screened.length} would take a projected ` +
    `${formatCount(fullGrid)} for ${plural(trials, "trial")}.`;
  const recommendations = results.recommendation.map((advised) => recommend(advised, results));
  return { schemaVersion: 1, screened, recommendations, calls: { used, fullGrid, summary }, results };
}
