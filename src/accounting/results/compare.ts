import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { InputError } from "../../core/errors.ts";
import { isSampled } from "../../core/sampling.ts";
import type { RunRecord } from "../../journal/record.ts";
import { withNamedPrices } from "../prices/own-price.ts";
import { compareFingerprints } from "../statistics/fingerprint.ts";
import { mean } from "../statistics/sample.ts";
import { judgeCostIncrease, judgeUnpairedShares } from "../statistics/unpaired.ts";
import type { Verdict } from "../statistics/verdict.ts";
import { buildResults } from "./build.ts";
import { OFFLINE_NOTE } from "./notes.ts";
import type { Results, TrialResult, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

export interface Gate {
  readonly maxCostIncreasePct: number;
  readonly margin: number;
  readonly alpha: number;
}

export interface VariantComparison {
  readonly name: string;
  readonly verdict: Verdict;
  readonly correctness: {
    readonly verdict: Verdict;
    readonly base: number;
    readonly new: number;
    readonly stepsTotal: number;
    /** The share of trials whose smoke test passed; null without one. */
    readonly smoke: { readonly base: number; readonly new: number } | null;
  };
  /** Projected with cache, at the base run's primary price. */
  readonly cost: {
    readonly verdict: Verdict;
    readonly baseUsd: number;
    readonly newUsd: number;
    readonly increasePct: number;
  };
  /** Rules that the new run broke and the base did not. Any fails the gate. */
  readonly newlyBroken: readonly { readonly rule: string; readonly steps: readonly string[] }[];
  /** A note that never fails the gate. `pValue` is null for offline runs, which compare exactly. */
  readonly behaviour: {
    readonly pValue: number | null;
    readonly changed: readonly { readonly measure: string; readonly base: number; readonly new: number }[];
  };
}

export interface Comparison {
  readonly schemaVersion: 1;
  readonly verdict: Verdict;
  readonly base: Results["run"];
  readonly new: Results["run"];
  readonly price: string;
  readonly gate: Gate;
  readonly variants: readonly VariantComparison[];
  readonly notes: readonly string[];
}

const FINGERPRINT: readonly (readonly [string, (trial: TrialResult) => number])[] = [
  ["calls", (trial) => trial.calls],
  ["tool calls", (trial) => trial.toolCalls],
  ["input tokens", (trial) => trial.inputTokens],
  ["output tokens", (trial) => trial.outputTokens],
  ["files sent", (trial) => trial.filesSent],
  ["steps passed", (trial) => trial.stepsPassed],
];

/** Room for floating-point error, in percentage points. */
const ROUNDING = 1e-9;

const worstOf = (verdicts: readonly Verdict[]): Verdict =>
  verdicts.includes("fail") ? "fail" : verdicts.includes("inconclusive") ? "inconclusive" : "pass";

function behaviourOf(
  base: Variant,
  next: Variant,
  isExact: boolean,
  alpha: number,
): VariantComparison["behaviour"] {
  const rowsOf = ({ trials }: Variant): number[][] =>
    trials.map((trial) => FINGERPRINT.map(([, read]) => read(trial)));
  const measures = FINGERPRINT.map(([measure, read]) => {
    const meanOf = ({ trials }: Variant): number => mean(trials.map(read));
    return { measure, base: meanOf(base), new: meanOf(next) };
  });
  if (isExact) return { pValue: null, changed: measures.filter((each) => each.base !== each.new) };
  const { pValue, changedColumns } = compareFingerprints(rowsOf(base), rowsOf(next));
  return {
    pValue,
    changed: pValue <= alpha ? measures.filter((_, column) => changedColumns.includes(column)) : [],
  };
}

/** Offline runs compare step by step. A model strays at random, so there a rule must have been kept everywhere. */
function newlyBrokenIn(base: Variant, next: Variant, isExact: boolean): VariantComparison["newlyBroken"] {
  const breaking = ({ steps }: Variant, rule: string): string[] => [
    ...new Set(steps.filter(({ broke }) => broke.includes(rule)).map(({ id }) => id)),
  ];
  return [...new Set(next.steps.flatMap(({ broke }) => broke))].flatMap((rule) => {
    const known = breaking(base, rule);
    const steps = breaking(next, rule).filter((id) => (isExact ? !known.includes(id) : known.length === 0));
    return steps.length > 0 ? [{ rule, steps }] : [];
  });
}

function compareVariant(
  base: Variant,
  next: Variant,
  gate: Gate,
  runs: readonly Results["run"][],
): VariantComparison {
  const { margin, alpha, maxCostIncreasePct } = gate;
  const isExact = runs.every(({ measuresModel }) => !measuresModel);
  const [baseUsd = 0, newUsd = 0] = [base, next].map(({ costs }) => costs[0]?.withCacheUsd);
  const increasePct = baseUsd > 0 ? 100 * (newUsd / baseUsd - 1) : 0;
  const sharesOf = ({ trials, stepsTotal }: Variant): number[] =>
    trials.map(({ stepsPassed }) => stepsPassed / stepsTotal);
  const costsOf = ({ trials }: Variant): number[] => trials.map(({ costs }) => costs[0]?.withCacheUsd ?? 0);

  const smokesOf = ({ trials }: Variant): number[] => trials.map(({ smokePassed }) => Number(smokePassed));
  const smoke = base.smokePassed === null ? null : { base: mean(smokesOf(base)), new: mean(smokesOf(next)) };

  /** Only a drop beyond the margin is put to the test, so that a noisy smoke test does not block every pass. */
  function judgeSmoke(): Verdict {
    if (!smoke || smoke.new >= smoke.base - (isExact ? 0 : margin)) return "pass";
    return isExact ? "fail" : judgeUnpairedShares(smokesOf(base), smokesOf(next), { margin, alpha });
  }
  function judgeSteps(): Verdict {
    if (isExact) return next.stepsPassed < base.stepsPassed ? "fail" : "pass";
    const verdict = judgeUnpairedShares(sharesOf(base), sharesOf(next), { margin, alpha });
    const isEvidence = base.passRate > margin && runs.every(isSampled);
    return verdict === "pass" && !isEvidence ? "inconclusive" : verdict;
  }
  function judgeCost(): Verdict {
    if (isExact || baseUsd === 0) return increasePct > maxCostIncreasePct + ROUNDING ? "fail" : "pass";
    return judgeCostIncrease(costsOf(base), costsOf(next), { maxIncrease: maxCostIncreasePct / 100, alpha });
  }

  const correctness = {
    verdict: worstOf([judgeSteps(), judgeSmoke()]),
    smoke,
    base: base.stepsPassed,
    new: next.stepsPassed,
    stepsTotal: base.stepsTotal,
  };
  const cost = { verdict: judgeCost(), baseUsd, newUsd, increasePct };
  const newlyBroken = newlyBrokenIn(base, next, isExact);
  const verdict = newlyBroken.length > 0 ? "fail" : worstOf([correctness.verdict, cost.verdict]);
  return {
    name: base.name,
    verdict,
    correctness,
    cost,
    newlyBroken,
    behaviour: behaviourOf(base, next, isExact, alpha),
  };
}

/** Both runs are counted and priced as the base run was, so that only what they did differs. */
export async function compareRuns(
  baseRecord: RunRecord,
  newRecord: RunRecord,
  gate: Gate,
  tokenizer: Tokenizer,
): Promise<Comparison> {
  const refuse = (cause: string): InputError =>
    new InputError(`Cannot compare ${baseRecord.folder} with ${newRecord.folder}: ${cause}`);
  const [was, is] = [baseRecord.header.scenario, newRecord.header.scenario];
  if (was.name !== is.name || was.stepsHash !== is.stepsHash) {
    const how =
      was.name === is.name ? `the steps of "${was.name}" have changed` : `"${was.name}" and "${is.name}"`;
    throw refuse(`they ran different scenarios (${how}). Run the same one on both sides.`);
  }

  const { prices, settings } = baseRecord.header;
  const { encoding, thinkTimeSeconds, pausesSeconds, cacheMinPrefix } = settings;
  const header = {
    ...newRecord.header,
    // Deleting a rule does not get a change past it.
    scenario: { ...is, rules: (was.rules ?? is.rules) && { ...was.rules, ...is.rules } },
    prices,
    settings: { ...newRecord.header.settings, encoding, thinkTimeSeconds, pausesSeconds, cacheMinPrefix },
  };
  const [base, next] = [
    buildResults(await withNamedPrices(baseRecord), tokenizer),
    buildResults(await withNamedPrices({ ...newRecord, header }), tokenizer),
  ];
  if (base.run.model !== next.run.model || base.run.measuresModel !== next.run.measuresModel) {
    throw refuse(
      `they ran different models (${base.run.model} and ${next.run.model}). Run the same one on both sides.`,
    );
  }
  if (base.run.trials === 0 || next.run.trials === 0)
    throw refuse("one has no complete trial. Finish it with --resume.");

  const pairs = base.variants.flatMap((old) =>
    next.variants.filter(({ name }) => name === old.name).map((now) => [old, now] as const),
  );
  if (pairs.length === 0) throw refuse("they have no strategy in common. Variants are matched by name.");
  const [removed = [], added = []] = [base, next].map((run) =>
    run.variants.filter((variant) => !pairs.flat().includes(variant)).map(({ name }) => name),
  );
  // An edited recipe has a new name, and would slip past a gate that saw only the unchanged strategies.
  if (removed.length > 0 && added.length > 0) {
    throw refuse(
      `only the base has ${removed.join("; ")}, and only the new run has ${added.join("; ")}. Variants are matched by ` +
        "name. To gate a change of recipe, keep it in a strategy module, whose path stays the same.",
    );
  }
  const split = { ...gate, alpha: gate.alpha / pairs.length };
  const variants = pairs.map(([old, now]) => compareVariant(old, now, split, [base.run, next.run]));

  const unmatched = [...removed, ...added];
  const notes = [
    !base.run.measuresModel && OFFLINE_NOTE,
    unmatched.length > 0 && `Not compared, as only one run has them: ${unmatched.join("; ")}.`,
    ...[baseRecord, newRecord].map(
      ({ folder, plan: { shard } }) =>
        shard && `${folder} is only shard ${shard.index} of ${shard.count}. Merge them with report first.`,
    ),
    pairs.flat().some(hasOverflowed) &&
      "Some requests overflowed. They fail their steps and cost nothing, which lowers that run's cost.",
    was.repoHash !== is.repoHash && "The scenario's repo differs between the runs, which changes costs too.",
    !(base.run.complete && next.run.complete) && "A run is not complete; only its finished trials count.",
  ].filter((note) => typeof note === "string");
  const verdict = worstOf(variants.map((variant) => variant.verdict));
  return {
    schemaVersion: 1,
    verdict,
    base: base.run,
    new: next.run,
    price: prices[0]?.name ?? "",
    gate,
    variants,
    notes,
  };
}
