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
  /** One that crashed or hung was given up, and is credited nothing. One that lacked its download is not measured. */
  readonly outcome:
    | "ran"
    | "changed nothing"
    | "not measured"
    | "ceiling only"
    | "missing"
    | "crashed"
    | "hung";
  /** The program that is missing, or the first failure as a clause. */
  readonly problem: string | null;
  /** The kinds of tool, or tools, that the ceiling is for. */
  readonly tools: readonly string[];
  /** Of all the logs. Where time ran out, `usdSaved` is scaled up from the sessions that ran. */
  readonly sessions: number;
  readonly hadNetwork: boolean;
  readonly isSampled: boolean;
  readonly billUsd: number;
}
