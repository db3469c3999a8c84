import type { Bill, Usage } from "../accounting/prices/charge.ts";
import type { Skipped } from "../logs/find-logs.ts";
import type { ChangedPart } from "../logs/formats/reader.ts";
import type { AddOnResult } from "./add-ons/types.ts";
import type { Advice, Checkable, Saving, SettingTotal, SubagentCost } from "./advising/types.ts";
import type { Change } from "./comparing/types.ts";
import type { Grouping } from "./defaults.ts";

export type * from "./advising/types.ts";

/** The model's provider cached a prefix, and a later request paid for it again. */
export interface CacheBreak {
  readonly source: string;
  /** The request's position in its log, from 1. */
  readonly turn: number;
  readonly cause:
    | "expired"
    | "compacted"
    | `${ChangedPart} changed`
    | "skill started or ended"
    | "unexplained";
  /** What set off a change to the request, where the log shows something that the user can avoid. */
  readonly trigger?: "skill" | "tool loaded" | "server" | "resumed" | "mode" | "effort";
  /** What else the log shows at that point, such as "idle 44 min" or "resumed". Empty if nothing. */
  readonly detail: string;
  readonly tokens: number;
  /** What those tokens cost above the price of reading them. */
  readonly usd: number;
}

/** What one kind of content cost, over every request that carried it. */
export interface Spending {
  readonly kind: "prefix" | "user" | "context" | "replies" | "tool" | "unlogged" | "output" | "side";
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
  /** `usd`, plus the requests that would fetch again what the edits lack. */
  readonly usdWithRereads: number;
  readonly noCacheUsd: number;
  readonly helperCalls: number;
  /** Edits that quote a line which the real request held and this one lacks. No re-read is put back for this count. */
  readonly blindEdits: number;
  /** How many requests `usdWithRereads` adds. */
  readonly rereads: number;
  /** It changed earlier turns on a model that ties its signed thinking to them. */
  readonly invalidatesThinking: boolean;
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

/** One session's recorded spend on one day and model. */
export interface DailySpend {
  /** A local date. */
  readonly day: string;
  readonly client: string;
  readonly project: string;
  readonly model: string;
  readonly usd: number;
}

export interface Overview {
  /** The first and last local date with a request; null where there is none. */
  readonly period: { readonly from: string; readonly to: string } | null;
  readonly daily: readonly DailySpend[];
}

/** Why one session cost what it did. */
export interface SessionDetail {
  readonly spending: readonly Spending[];
  /** The input of each request of the main conversation, in order. */
  readonly requestTokens: readonly number[];
  /** Places in that list. */
  readonly compactedAt: readonly number[];
  readonly brokeAt: readonly number[];
  readonly subagentUsd: number;
}

/** One log, with its subagents' files. Requests that an earlier file already holds are left out of every figure. */
export interface SessionSummary extends SessionDetail {
  readonly source: string;
  /** The project, the date and a short id. No two are the same. */
  readonly name: string;
  readonly format: string;
  /** Tool calls that change a file by quoting its lines. */
  readonly edits: number;
  /** The log records no single request's usage, which allows no what-if. */
  readonly totalsOnly: boolean;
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
  /** Each log's error without its sign, weighted by its bill, so that errors do not cancel. */
  readonly marginPct: number;
  readonly medianLogPct: number;
  readonly worstLogPct: number;
  readonly cacheReadPct: number | null;
  readonly cacheWritePct: number | null;
  readonly afterCompactionPct: number | null;
}

/** The system prompt and tool definitions that open each of a client's requests. */
export interface FixedPrefix {
  readonly client: string;
  readonly medianTokens: number;
  /** What taking 1,000 tokens out of it would have saved, over all the client's logs. */
  readonly usdPerThousandTokens: number;
  /** Where the logs hold them: the most expensive first. */
  readonly parts: readonly {
    readonly kind: string;
    readonly name: string;
    readonly tokens: number;
    readonly usd: number;
  }[];
  /** Those that a log shows were offered, and that none called. */
  readonly unusedTools: readonly string[];
  readonly unusedServers: readonly string[];
}

/** What `--by` gives. */
export interface Totals
  extends Pick<Analysis, "schemaVersion" | "prices" | "assumedPrices" | "pricedAs" | "skipped" | "notes"> {
  readonly by: Grouping;
  readonly groups: readonly {
    readonly key: string;
    readonly requests: number;
    /** In the token counts, but not in the dollars. */
    readonly unpricedRequests: number;
    readonly recorded: Usage;
    readonly recordedUsd: number;
  }[];
}

export interface WhatIfTotal extends WhatIf, Saving {
  /** What the strategy does, as a phrase. */
  readonly about: string;
  /** Before any re-read, and so an upper bound. Negative means dearer. */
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
export interface WhatIfResults {
  /** Null where no log has both usage and a price. */
  readonly error: SimulatorError | null;
  readonly whatIf: readonly WhatIfTotal[];
  readonly recommendation: Recommendation;
}

export interface Analysis extends WhatIfResults, Overview {
  readonly schemaVersion: 1;
  /** Best first; empty if nothing is worth changing. Savings overlap, and do not add up. */
  readonly advice: readonly (Advice & Checkable)[];
  /** With `changedOn` or `versus`: one for each client. */
  readonly change?: readonly Change[];
  readonly addOns?: readonly AddOnResult[];
  /** Every setting that would have changed a bill, advised or not. */
  readonly settings: readonly SettingTotal[];
  readonly subagents: readonly SubagentCost[];
  readonly fixedPrefixes: readonly FixedPrefix[];
  /** One line for each price used. */
  readonly prices: readonly string[];
  /** New versions of a known family, priced as the newest known one. Their dollars count. */
  readonly assumedPrices: readonly { readonly model: string; readonly pricedAs: string }[];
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
  readonly byFormat: readonly (WhatIfResults & { readonly format: string })[];
  /** The what-ifs again at each `--price` after the first. */
  readonly otherPrices: readonly (WhatIfResults & { readonly price: string })[];
  readonly sessions: readonly SessionSummary[];
  /** Files that gave no session. */
  readonly skipped: readonly Skipped[];
  /** Caveats about the figures, as whole sentences. */
  readonly notes: readonly string[];
}
