import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { isSampled } from "../../core/sampling.ts";
import { sum } from "../../core/sum.ts";
import { allCalls, countedBackend, countedTrials, type RunRecord } from "../../journal/record.ts";
import { armTrialOf, callTokens } from "./arm-trial.ts";
import { spentUsdOf } from "./billed.ts";
import { notesOf } from "./notes.ts";
import { cheapestOf, conclusionOf, recommendationOf } from "./recommendation.ts";
import { repeatCommand } from "./repeat-command.ts";
import { type Arm, savingOf } from "./saving.ts";
import type { Results } from "./types.ts";
import { variantOf } from "./variant.ts";

/** Derives every figure of a run from its journal. */
export function buildResults(record: RunRecord, tokenizer: Tokenizer): Results {
  const { header, plan } = record;
  const { prices } = header;
  const accounting = { header, prices, tokenizer };
  const counted = countedTrials(record);
  const backend = countedBackend(record);
  const isSample =
    backend.measuresModel && counted.length > 1 && isSampled({ ...header, model: backend.model });

  const arms = (counted.length === 0 ? [] : header.strategies).map((strategy): Arm => {
    const armTrials = counted.map((attempt) => armTrialOf(attempt, strategy.name, accounting));
    return { armTrials, variant: variantOf(strategy, armTrials, accounting, isSample) };
  });
  const [baseline, ...others] = arms;
  // One arm's bill cannot be set against another's projection.
  const isBilled = arms.every(({ variant }) => variant.billed);
  const variants = arms.map(({ variant }) => (isBilled ? variant : { ...variant, billed: null }));
  const savings = baseline
    ? others.map((arm) => savingOf(baseline, arm, accounting, backend.measuresModel))
    : [];

  const answered = allCalls(record.attempts).filter(({ outcome }) => outcome.kind === "reply");
  const spentUsd = spentUsdOf(record);
  // A program that is left on its own model may run another than the provider's default.
  const ran = answered.filter(({ purpose }) => purpose === "step");
  const isProgramsChoice = spentUsd !== null && !ran.some(({ model }) => model === backend.model);
  const model = (isProgramsChoice && (ran.find(({ tools }) => tools) ?? ran[0])?.model) || backend.model;
  const run: Results["run"] = {
    id: header.id,
    startedAt: header.startedAt,
    scenario: header.scenario.name,
    stepIds: header.scenario.stepIds,
    provider: backend.provider,
    model,
    helperModel: backend.helperModel,
    contextWindow: backend.contextWindow ?? null,
    encoding: header.settings.encoding,
    measuresModel: backend.measuresModel,
    complete: record.end?.cause === "done",
    trials: counted.length,
    lostTrials: record.attempts.length - counted.length,
    callsMade: answered.length,
    tokensUsed: sum(answered, (call) => callTokens(call, tokenizer)),
    spentUsd,
    maxUsd: spentUsd === null ? null : (plan.maxUsd ?? null),
    ablation: header.ablation,
    ...(header.screen !== undefined && { sweep: true }),
    settings: header.settings,
    ...(header.scenario.rules && { rules: header.scenario.rules }),
    command: repeatCommand(header, plan, backend),
  };
  const figures = { run, prices, variants, savings };
  const recommendation = recommendationOf(figures);
  return {
    schemaVersion: 1,
    ...figures,
    cheapest: cheapestOf(recommendation, figures),
    recommendation,
    conclusion: conclusionOf(recommendation, figures),
    ...notesOf(record, counted, figures),
  };
}
