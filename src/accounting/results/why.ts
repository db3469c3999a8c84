import { formatCount, formatDuration, formatMean } from "../../core/format.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import { type Figures, LEAST_SAVING_PCT } from "./candidates.ts";
import type { Variant } from "./types.ts";

const cachedPct = ({ costs, inputTokens }: Variant, price: number): number =>
  Math.round((100 * (costs[price]?.cacheReadTokens ?? 0)) / (inputTokens || 1));

/** What makes one arm cheaper than another, in a sentence. */
export function whyCheaper(cheap: Variant, dear: Variant, price: number): string {
  const fewerPct = Math.round(100 * (1 - cheap.inputTokens / dear.inputTokens));
  const [cached, otherCached] = [cachedPct(cheap, price), cachedPct(dear, price)];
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
  return cheap.outputTokens < dear.outputTokens
    ? `Its replies are shorter: ${formatCount(cheap.outputTokens)} tokens against ${formatCount(dear.outputTokens)}.`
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
