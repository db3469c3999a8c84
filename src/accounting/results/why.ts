import { formatCount, formatDuration, formatMean } from "../../core/format.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import { billAt, type Figures, LEAST_SAVING_PCT } from "./candidates.ts";
import type { Variant } from "./types.ts";

function usageOf(variant: Variant, price: number) {
  const { inputTokens, outputTokens, costs } = variant;
  return (
    billAt(variant, price) ?? {
      inputTokens,
      outputTokens,
      cacheReadTokens: costs[price]?.cacheReadTokens ?? 0,
    }
  );
}

/** What makes one arm cheaper than another, in a sentence. */
export function whyCheaper(cheap: Variant, dear: Variant, price: number): string {
  const [own, other] = [usageOf(cheap, price), usageOf(dear, price)];
  const fewerPct = Math.round(100 * (1 - own.inputTokens / other.inputTokens));
  const [cached = 0, otherCached = 0] = [own, other].map(({ cacheReadTokens, inputTokens }) =>
    Math.round((100 * cacheReadTokens) / (inputTokens || 1)),
  );
  const [models, otherModels] = [cheap, dear].map(({ costs }) => costs[price]?.models?.join(" and "));
  if (models !== otherModels) return `It runs ${models}, where ${dear.name} runs ${otherModels}.`;
  if (fewerPct >= LEAST_SAVING_PCT) {
    const requests =
      cheap.calls < dear.calls
        ? `, in ${formatMean(cheap.calls)} requests against ${formatMean(dear.calls)}`
        : "";
    return `It sends ${fewerPct}% fewer input tokens${requests}.`;
  }
  if (cached > otherCached)
    return `It reads ${cached}% of its input from the cache, where ${dear.name} reads ${otherCached}%.`;
  return own.outputTokens < other.outputTokens
    ? `Its replies are shorter: ${formatCount(own.outputTokens)} tokens against ${formatCount(other.outputTokens)}.`
    : "It pays less for writing to the cache.";
}

/** What the price's cache does for these arms, where the answer rests on it. */
export function cacheConditions(arms: readonly Variant[], price: number, { prices, run }: Figures): string[] {
  const card = prices[price];
  if (!card || card.name === OWN_PRICE) return [];
  if (!card.cache) return ["This model's cache rules are not known, so it is priced with no cache."];
  const { thinkTimeSeconds, pausesSeconds = [thinkTimeSeconds], cacheMinPrefix } = run.settings;
  const { lifetimeSeconds, minPrefixTokens } = card.cache;
  const minimum = cacheMinPrefix ?? minPrefixTokens;
  const small = arms
    .filter(({ largestRequestTokens }) => largestRequestTokens < minimum)
    .map(({ name }) => name);
  const expired = pausesSeconds.filter((pause) => pause >= lifetimeSeconds).length;
  const when =
    expired === pausesSeconds.length ? "every pause" : `${expired} of the ${pausesSeconds.length} pauses`;
  return [
    small.length > 0 &&
      `Nothing is cached for ${small.join(" or ")}, as this model caches no request under ${formatCount(minimum)} tokens.`,
    expired > 0 &&
      `The cache lasts ${formatDuration(lifetimeSeconds)}, so it expires in ${when} between steps.`,
  ].filter((condition) => condition !== false);
}
