import { stringify } from "csv-stringify/sync";
import { OFFLINE_NOTE } from "../accounting/results/notes.ts";
import type { Results, TokenCounts } from "../accounting/results/types.ts";
import { hasOverflowed, toolCallsOf } from "../accounting/results/variant.ts";
import { printable } from "../core/text.ts";

type Row = Record<string, string | number | boolean | null | undefined>;

const plainNumber = new Intl.NumberFormat("en-US", {
  useGrouping: false,
  maximumFractionDigits: 12,
  signDisplay: "negative",
});

/** A spreadsheet runs a cell that starts like a formula. Only text is guarded, so negative numbers stay numbers. */
const asText = (text: string): string => printable(text).replace(/^(?=\s*[=+\-@＝＋－＠]|\t)/, "'");

export function toCsv(rows: readonly Row[], headersIfEmpty: readonly string[]): string {
  return stringify([...rows], {
    header: true,
    columns: rows[0] ? Object.keys(rows[0]) : headersIfEmpty,
    record_delimiter: "windows",
    quoted_match: /\n/,
    cast: { string: asText, number: (value) => plainNumber.format(value), boolean: (value) => String(value) },
  });
}

function tokenColumns(counts: TokenCounts): Row {
  return {
    input_tokens: counts.inputTokens,
    output_tokens: counts.outputTokens,
    total_tokens: counts.inputTokens + counts.outputTokens,
    cache_eligible_tokens: counts.cacheEligibleTokens,
    cache_qualified_tokens: counts.cacheQualifiedTokens,
    provider_input_tokens: counts.providerInputTokens,
    calls: counts.calls,
    helper_calls: counts.helperCalls,
  };
}

function runColumns({ run }: Results): Row {
  const { provider, model, measuresModel } = run;
  return { provider, model, measures_model: measuresModel, note: measuresModel ? "" : OFFLINE_NOTE };
}

const suffixOf = (price: number): string => (price === 0 ? "" : `_${price + 1}`);

export function variantsCsv(results: Results): string {
  const rows = results.variants.map((variant): Row => {
    const saving = results.savings.find((each) => each.variant === variant.name);
    const costColumns = variant.costs.flatMap((cost, index) => {
      const suffix = suffixOf(index);
      return [
        [`price_model${suffix}`, cost.model],
        [`cost_no_cache_usd${suffix}`, cost.noCacheUsd],
        [`cost_with_cache_usd${suffix}`, cost.withCacheUsd],
      ];
    });
    const answerColumns = results.recommendation.flatMap((advice, index) => [
      [`recommended${suffixOf(index)}`, advice.variant === variant.name],
      [`cost_with_cache_saving_pct${suffixOf(index)}`, saving?.byPrice[index]?.costWithCachePct],
    ]);
    return {
      variant: variant.name,
      ...tokenColumns(variant),
      steps_passed: variant.stepsPassed,
      steps_total: variant.stepsTotal,
      smoke_passed: variant.smokePassed,
      passed: variant.passed,
      input_saving_pct: saving?.inputPct,
      total_saving_pct: saving?.totalPct,
      cost_no_cache_saving_pct: saving?.costNoCachePct,
      cost_with_cache_saving_pct: saving?.costWithCachePct,
      steps_compared: saving?.stepsCompared,
      overflow: hasOverflowed(variant),
      parity: saving?.parity,
      parity_note: saving?.parityNote,
      verdict: saving?.verdict,
      ...Object.fromEntries(costColumns),
      trials: results.run.trials,
      ...runColumns(results),
      agent: variant.agent,
      tool_calls: toolCallsOf(variant),
      rereads: variant.rereads,
      ...Object.fromEntries(answerColumns),
      ...(variant.billed && {
        billed_usd: variant.billed.usd,
        billed_saving_pct: saving?.billed?.usdPct,
        billed_input_tokens: variant.billed.inputTokens,
        billed_cache_read_tokens: variant.billed.cacheReadTokens,
        billed_cache_write_tokens: variant.billed.cacheWriteTokens,
        billed_output_tokens: variant.billed.outputTokens,
      }),
    };
  });
  return toCsv(rows, ["variant", "input_tokens", "output_tokens", "total_tokens"]);
}

export function stepsCsv(results: Results): string {
  const rows = results.variants
    .flatMap(({ name, steps }) => steps.map((step) => ({ name, step })))
    .sort((a, b) => a.step.trial - b.step.trial)
    .map(
      ({ name, step }): Row => ({
        trial: step.trial,
        variant: name,
        step: step.id,
        passed: step.passed,
        reason: step.reason,
        overflow: step.overflow,
        needs_met: step.needsMet,
        ...tokenColumns(step),
        ...runColumns(results),
        tool_calls: step.toolCalls,
        rereads: step.rereads,
        hit_request_limit: step.hitRequestLimit,
        broke: step.broke.join(" "),
        blocked_by: step.blockedBy.join(" "),
        cause: step.cause,
      }),
    );
  return toCsv(rows, ["trial", "variant", "step", "passed"]);
}
