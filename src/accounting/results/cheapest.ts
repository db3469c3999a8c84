import type { Cheapest, Saving, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

const costSaving = (saving: Saving, model: string): number =>
  saving.byPrice.find((price) => price.model === model)?.costWithCachePct ?? 0;

export function cheapestFor(
  model: string,
  variants: readonly Variant[],
  savings: readonly Saving[],
): Cheapest {
  const baseline = variants[0]?.name ?? "";
  const winner = (candidates: readonly Saving[]): string =>
    candidates
      .filter((saving) => costSaving(saving, model) > 1e-9)
      .toSorted((a, b) => costSaving(b, model) - costSaving(a, model))[0]?.variant ?? baseline;
  const cheapest = {
    model,
    variant: winner(savings),
    atParity: winner(savings.filter(({ parity }) => parity)),
  };

  const usdOf = ({ costs }: Variant): number => costs.find((cost) => cost.model === model)?.withCacheUsd ?? 0;
  const whole = variants.filter((variant) => !hasOverflowed(variant)).sort((a, b) => usdOf(a) - usdOf(b));
  const overAllSteps = whole.length > 1 && whole.length < variants.length ? whole[0]?.name : undefined;
  return overAllSteps && overAllSteps !== cheapest.variant ? { ...cheapest, overAllSteps } : cheapest;
}
