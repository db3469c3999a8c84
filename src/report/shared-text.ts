// What the terminal and the page both say, so that they cannot come to differ.

import type { Recommendation } from "../accounting/results/sweep.ts";
import type { Saving } from "../accounting/results/types.ts";
import type { Analysis, WhatIfResults } from "../analysis/types.ts";
import { formatCount } from "../core/format.ts";
import { clientName } from "./analysis-words.ts";

/** The what-ifs again for each format, where there are several, and at each further price. */
export function groupsOf({
  byFormat,
  otherPrices,
}: Analysis): (WhatIfResults & { readonly label: string })[] {
  return [
    ...(byFormat.length > 1
      ? byFormat.map((each) => ({ ...each, label: `for ${clientName(each.format)}` }))
      : []),
    ...otherPrices.map((each) => ({ ...each, label: `at ${each.price}` })),
  ].filter(({ whatIf }) => whatIf.length > 0);
}

/** A sentence for each group whose advice is not that for all the logs. */
export function differingAdvice(analysis: Analysis): string[] {
  return groupsOf(analysis)
    .filter(({ recommendation }) => recommendation.strategy !== analysis.recommendation.strategy)
    .map(({ label, recommendation }) => `The best strategy differs ${label}. ${recommendation.text}`);
}

export function passedOverLines({ sessions }: Analysis, byPath: boolean): string[] {
  return sessions.flatMap(({ source, name, passedOver }) => {
    const counts = Object.entries(passedOver).map(([reason, count]) => `${formatCount(count)} × ${reason}`);
    return counts.length > 0 ? [`${byPath ? source : name}: ${counts.join(", ")}`] : [];
  });
}

/** The reason for a verdict, and the steps that the variant keeps losing. */
export function verdictGrounds({ verdictReason, keepsLosing }: Saving): string {
  const losses = keepsLosing.map(({ id, lost, of }) => `${id} (${lost} of ${of})`).join(", ");
  return `${verdictReason}.${losses && ` It keeps losing ${losses}.`}`;
}

export function splitAdvice({ advice }: Recommendation): { sentence: string; flag: string } {
  const flagStart = advice.lastIndexOf("--strategy ");
  return { sentence: advice.slice(0, flagStart), flag: advice.slice(flagStart) };
}
