export interface CheckResult {
  readonly passed: boolean;
  /** One line, when it failed. */
  readonly reason?: string;
  /** What it printed, then any traceback; the middle of a long output is left out. */
  readonly output: string;
}

export const MAX_REASON_CHARS = 300;
const KEPT_CHARS_AT_EACH_END = 4000;
const GAP = "\n[… output left out …]\n";

/** Keeps both ends. Capping after each appended piece gives the same text as capping once at the end. */
export function capOutput(text: string): string {
  if (text.length <= 2 * KEPT_CHARS_AT_EACH_END + GAP.length) return text;
  return text.slice(0, KEPT_CHARS_AT_EACH_END) + GAP + text.slice(-KEPT_CHARS_AT_EACH_END);
}

export const timedOutReason = (timeoutSeconds: number): string => `timed out after ${timeoutSeconds} s`;

/** Node fires a timer at once if its delay overflows 32 bits. */
export const timerMs = (seconds: number): number => Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
