/** After against before, in percent. */
export interface Effect {
  /** Null where the two sides have nothing to compare. */
  readonly pct: number | null;
  /** Holds 95%, with a session as the unit. */
  readonly rangePct: readonly [low: number, high: number] | null;
  readonly verdict: "lower" | "higher" | "unclear";
  /** Where it is unclear: about how many more sessions on each side would show a change of `pct` percent. */
  readonly needs?: { readonly moreSessions: number; readonly pct: number };
}

export interface Side {
  readonly sessions: number;
  /** Prompts that the user typed. */
  readonly tasks: number;
  readonly requests: number;
  readonly usd: number;
}

/** One client's sessions before and after a change. */
export interface Change {
  readonly client: string;
  readonly before: Side;
  readonly after: Side;
  /** Like for like: the same model, at the same depth in a session. */
  readonly usdPerRequest: Effect;
  readonly requestsPerTask: Effect;
  readonly usdPerTask: Effect;
  /** What the logs show outright, as sentences. */
  readonly observed: readonly string[];
}
