/** What an add-on would have done to the logs. */
export interface AddOnResult {
  readonly name: string;
  /** What the results of its tools cost; null for a proxy that names none. */
  readonly ceilingUsd: number | null;
  /** A best case, with re-reads paid for. Negative is more expensive; null if it was not run. */
  readonly usdSaved: number | null;
  readonly rangeUsd: readonly [number, number] | null;
  /** Against the bill of all the logs; from the ceiling if it was not run. */
  readonly breakEvenRequestsPct: number | null;
  readonly blindEdits: number;
  readonly addedCacheBreaks: number;
  readonly sessionsRun: number;
  /** A failure keeps the original text, and saves nothing. */
  readonly failures: number;
}
