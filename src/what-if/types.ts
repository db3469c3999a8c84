import type { Bill, Usage } from "../accounting/prices/charge.ts";

/** The model's provider cached a prefix, and a later request paid for it again. */
export interface CacheBreak {
  readonly source: string;
  /** The request's position in its log, from 1. */
  readonly turn: number;
  readonly cause: "expired" | "compacted" | "model changed" | "unexplained";
  /** What else the log shows at that point, such as "idle 44 min" or "resumed". Empty if nothing. */
  readonly detail: string;
  readonly tokens: number;
  /** What those tokens cost above the price of reading them. */
  readonly usd: number;
}

/** What one kind of content cost, over every request that carried it. */
export interface Spending {
  readonly kind: "prefix" | "user" | "context" | "replies" | "tool" | "unlogged" | "output";
  /** Ready to show: "fixed prefix", "Read output". */
  readonly label: string;
  readonly usd: number;
}

export interface DearOutput {
  readonly source: string;
  readonly turn: number;
  readonly tool: string;
  readonly tokens: number;
  /** How many requests carried it. */
  readonly requests: number;
  readonly usd: number;
  /** The start of the call, only where text was asked for. */
  readonly text?: string;
}

/** A history strategy replayed over the recorded requests. Helper calls and output are included. */
export interface WhatIf {
  readonly strategy: string;
  readonly inputTokens: number;
  readonly usd: number;
  readonly noCacheUsd: number;
  readonly helperCalls: number;
  /** False once it has dropped a task or a reply without keeping a summary of it. */
  readonly keepsConversation: boolean;
}

/** A figure as the simulator gives it, beside the provider's, over the requests that have both. */
export interface Pair {
  readonly simulated: number;
  readonly recorded: number;
}

export interface Fit {
  readonly inputUsd: Pair;
  readonly cacheReadTokens: Pair;
  readonly cacheWriteTokens: Pair;
  /** The input bill of each first request after a compaction. */
  readonly afterCompactionUsd: Pair;
}

/** One log file. Requests that an earlier file already holds are left out of every figure. */
export interface Session {
  readonly source: string;
  readonly format: string;
  /** The model that took the most input. */
  readonly model: string;
  readonly requests: number;
  /** Requests of a model with no known price: in the token counts, but in no dollar figure. */
  readonly unpricedRequests: number;
  /** Null where the log holds no usage. */
  readonly recorded: Usage | null;
  /** Null where the log holds no usage, or no request has a price. */
  readonly recordedUsd: number | null;
  readonly simulated: Usage;
  readonly simulatedUsd: number | null;
  /** Requests whose recorded output is far below their own reply, and the tokens that are at least missing. */
  readonly placeholderOutputs: { readonly requests: number; readonly tokens: number; readonly usd: number };
  readonly fit: Fit;
  /** Empty where no request has a price. */
  readonly whatIf: readonly WhatIf[];
  readonly cacheBreaks: readonly CacheBreak[];
  /** Lines and images that were passed over, by reason: "unreadable line", "image". */
  readonly passedOver: Readonly<Record<string, number>>;
}

/** The simulator against the provider, on the logs as they happened. Positive means that it is too high. */
export interface SimulatorError {
  readonly inputBillPct: number;
  /** Each log's error without its sign, weighted by its bill, so that errors do not cancel. A saving must beat this. */
  readonly marginPct: number;
  readonly medianLogPct: number;
  readonly worstLogPct: number;
  readonly cacheReadPct: number | null;
  readonly cacheWritePct: number | null;
  readonly afterCompactionPct: number | null;
}

export interface WhatIfTotal extends WhatIf {
  /** Against the simulated log as it happened; negative means dearer. An upper bound: replies are assumed the same. */
  readonly savingUsd: number;
  readonly savingPct: number;
  /** Extra requests, at this strategy's mean cost, that would use up the saving. Null where there is none. */
  readonly reReadsToErase: number | null;
}

export interface Recommendation {
  /** Null means "change nothing". */
  readonly strategy: string | null;
  /** Whole sentences, ready to show. */
  readonly text: string;
}

/** What-ifs over a group of logs at one price. */
export interface Outcome {
  /** Null where no log has both usage and a price. */
  readonly error: SimulatorError | null;
  readonly whatIf: readonly WhatIfTotal[];
  readonly recommendation: Recommendation;
}

export interface Analysis extends Outcome {
  readonly schemaVersion: 1;
  /** One line for each price used. */
  readonly prices: readonly string[];
  /** The first `--price`, or null where each request is priced as its own model. */
  readonly pricedAs: string | null;
  readonly requests: number;
  /** Recorded tokens and their dollars. Null where no log holds usage. */
  readonly recorded: Bill | null;
  /** Dearest first. Recorded dollars, or simulated ones for a log without usage. */
  readonly spending: readonly Spending[];
  readonly dearestOutputs: readonly DearOutput[];
  /** Dearest first. */
  readonly cacheBreaks: readonly CacheBreak[];
  /** The size at which each summary or other helper reply is charged. */
  readonly summaryTokens: number;
  readonly byFormat: readonly (Outcome & { readonly format: string })[];
  /** The what-ifs again at each `--price` after the first. */
  readonly otherPrices: readonly (Outcome & { readonly price: string })[];
  readonly sessions: readonly Session[];
  /** Files that gave no session. */
  readonly skipped: readonly { readonly source: string; readonly reason: string }[];
  /** Caveats about the figures, as whole sentences. */
  readonly notes: readonly string[];
}
