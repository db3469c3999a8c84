import type { Analysis, Totals } from "../../analysis/findings.ts";
import { toCsv } from "../csv.ts";

export function totalsCsv({ by, groups }: Totals): string {
  const rows = groups.map(({ key, requests, unpricedRequests, recorded, recordedUsd, missingOutputUsd }) => ({
    [by]: key,
    requests,
    input_tokens: recorded.inputTokens,
    cache_read_tokens: recorded.cacheReadTokens,
    cache_write_tokens: recorded.cacheWriteTokens,
    output_tokens: recorded.outputTokens,
    recorded_usd: recordedUsd,
    unpriced_requests: unpricedRequests,
    missing_output_usd: missingOutputUsd,
  }));
  return toCsv(rows, [by, "requests", "input_tokens", "output_tokens", "recorded_usd"]);
}

export function whatIfCsv({ whatIf }: Analysis): string {
  const rows = whatIf.map((each) => ({
    strategy: each.strategy,
    about: each.about,
    input_tokens: each.inputTokens,
    no_cache_usd: each.noCacheUsd,
    usd: each.usd,
    usd_with_rereads: each.usdWithRereads,
    usd_saved: each.usdSaved,
    usd_saved_low: each.rangeUsd[0],
    usd_saved_high: each.rangeUsd[1],
    edits: each.edits,
    blind_edits: each.blindEdits,
    objection: each.objection,
  }));
  return toCsv(rows, ["strategy", "input_tokens", "usd", "usd_with_rereads", "blind_edits"]);
}
