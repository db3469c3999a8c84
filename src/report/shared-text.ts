// What the terminal and the page both say, so that they cannot come to differ.

import type { Recommendation } from "../accounting/results/sweep.ts";
import type { Saving } from "../accounting/results/types.ts";

/** The reason for a verdict, and the steps that the variant keeps losing. */
export function verdictGrounds({ verdictReason, keepsLosing }: Saving): string {
  const losses = keepsLosing.map(({ id, lost, of }) => `${id} (${lost} of ${of})`).join(", ");
  return `${verdictReason}.${losses && ` It keeps losing ${losses}.`}`;
}

export function splitAdvice({ advice }: Recommendation): { sentence: string; flag: string } {
  const flagStart = advice.lastIndexOf("--strategy ");
  return { sentence: advice.slice(0, flagStart), flag: advice.slice(flagStart) };
}
