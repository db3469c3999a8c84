import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { isSampled } from "../../core/sampling.ts";
import { sum } from "../../core/sum.ts";
import { allCalls, countedBackend, countedTrials, type RunRecord } from "../../journal/record.ts";
import { armTrialOf, callTokens } from "./arm-trial.ts";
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
  const variants = arms.map(({ variant }) => variant);
  const savings = baseline
    ? others.map((arm) => savingOf(baseline, arm, accounting, backend.measuresModel))
    : [];

  const answered = allCalls(record.attempts).filter(({ outcome }) => outcome.kind === "reply");
  const run: Results["run"] = {
    id: header.id,
    startedAt: header.startedAt,
    scenario: header.scenario.name,
    stepIds: header.scenario.stepIds,
    provider: backend.provider,
    model: backend.model,
    helperModel: backend.helperModel,
    contextWindow: backend.contextWindow ?? null,
    encoding: header.settings.encoding,
    measuresModel: backend.measuresModel,
    complete: record.end?.cause === "done",
    trials: counted.length,
    lostTrials: record.attempts.length - counted.length,
    callsMade: answered.length,
    tokensUsed: sum(answered, (call) => callTokens(call, tokenizer)),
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
