import type { Bill, Usage } from "../accounting/prices/charge.ts";
import type { Skipped } from "../logs/find-logs.ts";
import type { ChangedPart } from "../logs/formats/reader.ts";
import type { Grouping } from "./defaults.ts";

// What an analysis finds, as plain data. This is what `--json` prints, and all that the reports are made from.

/** The model's provider cached a prefix, and a later request paid for it again. */
export interface CacheBreak {
  readonly source: string;
  /** The request's number among the counted ones of its conversation: the main one, or a subagent's. */
  readonly turn: number;
  readonly isSubagent: boolean;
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

export interface DearOutput extends Pick<CacheBreak, "source" | "turn" | "isSubagent"> {
  readonly tool: string;
  readonly tokens: number;
  /** How many requests carried it. */
  readonly requests: number;
  readonly usd: number;
  /** An outline of the call, only where text was asked for. */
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
    /** What `recordedUsd` at least lacks, where requests logged less output than their replies hold. */
    readonly missingOutputUsd: number;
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
  readonly simulatorError: SimulatorError | null;
  readonly whatIf: readonly WhatIfTotal[];
  readonly recommendation: Recommendation;
}

/** With the name of its session. */
export type InSession<Event> = Event & { readonly session: string };

export interface Analysis extends WhatIfResults, Overview {
  readonly schemaVersion: 1;
  /** Best first; empty if nothing is worth changing. Savings overlap, and do not add up. */
  readonly advice: readonly (Advice & Checkable)[];
  /** All the advised settings of each file, as one document. */
  readonly combined: readonly { readonly file: string; readonly text: string }[];
  readonly models: readonly ModelCost[];
  readonly efforts: readonly EffortCost[];
  readonly limits: readonly Limit[];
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
  readonly dearestOutputs: readonly InSession<DearOutput>[];
  /** Dearest first. */
  readonly cacheBreaks: readonly InSession<CacheBreak>[];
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

/** What a change would have saved over a group of logs, with its re-reads paid for. Negative means that it costs more. */
export interface Saving {
  readonly usdSaved: number;
  readonly savedPct: number;
  /** The middle 95% over sets of such logs, widened by the method's own error if the model would see other text. */
  readonly rangeUsd: [number, number];
  /** Largest first. They add up to `usdSaved`. */
  readonly byProject: readonly { readonly project: string; readonly usdSaved: number }[];
  /** In the logs that it changes: shell commands that may write a file, and so cannot be checked. */
  readonly unseenEdits: number;
  readonly edits: number;
  readonly blindEdits: number;
  readonly blindPct: number;
  /** The same share, over only the logs whose bill it changes, and those logs' edits. */
  readonly blindPctWhereChanged: number;
  readonly editsWhereChanged: number;
  /** Why it is not advised, as a phrase; null if nothing speaks against it. */
  readonly objection: string | null;
}

/** The what-if of one of a client's own settings, over that client's logs. */
export interface SettingTotal extends Saving {
  readonly name: string;
  readonly client: string;
  readonly title: string;
  readonly change: string;
  readonly addedCompactions: number;
  /** False with no objection where another value of the setting is advised. */
  readonly isAdvised: boolean;
}

export interface Paste {
  /** Null for a command. One that does not start with `~` starts with the name of a project's folder. */
  readonly file: string | null;
  /** Valid by itself in that file. */
  readonly text: string;
}

export interface Advice extends Pick<Saving, "usdSaved" | "savedPct" | "rangeUsd" | "byProject"> {
  /** A few words, and one plain sentence. */
  readonly title: string;
  readonly change: string;
  /** A log format, or "your own agent". */
  readonly client: string;
  /** What to paste, and where. Null for a history part, which no client offers. */
  readonly setting: string | null;
  /** Alternatives. */
  readonly paste: readonly Paste[];
  /** The entry of `whatIf` behind it, if it is one. */
  readonly strategy: string | null;
  readonly risk: string;
  /** The commands that test such a change on the user's own account, one to a line, where a run can. */
  readonly test: string | null;
}

/** How far a saving can be trusted, and how to find out afterwards. */
export interface Checkable {
  /** The share of extra requests that would cancel the saving, in percent. */
  readonly breakEvenRequestsPct: number;
  /** The command that shows whether the change worked, if it is made today. */
  readonly check: string;
  /** Where the client deletes the logs that the command needs. */
  readonly checkWarning: string | null;
}

/** How to make a change whose effect on quality is unknown, and the commands that test it. */
export type Untested = Pick<Advice, "paste" | "test">;

/** The same tokens at another model's prices. */
export interface Cheaper extends Untested {
  readonly model: string;
  readonly usd: number;
  /** The model has no known price, and is priced as the version before it. */
  readonly isAssumed: boolean;
}

/** All of one client's requests to a model, those of subagents too. */
export interface ModelCost {
  readonly client: string;
  readonly model: string;
  readonly usd: number;
  /** Null where no cheaper model is known. */
  readonly cheaper: Cheaper | null;
}

export interface EffortCost {
  readonly client: string;
  readonly effort: string;
  readonly requests: number;
  readonly outputTokens: number;
  readonly usd: number;
  /** The next level down. No log tells what it would save. */
  readonly lower: (Untested & { readonly effort: string }) | null;
}

/** One window of a subscription's limit, as logged. Whatever the logs do not say is null. */
export interface Limit {
  readonly client: string;
  readonly windowMinutes: number | null;
  readonly resetsAt: string | null;
  readonly peakPct: number | null;
  readonly reached: boolean;
  readonly reachedAt: string | null;
  /** The names of those that ran in it, by what they cost there. */
  readonly sessions: readonly string[];
}

/** What one client's subagents cost, and would at the next cheaper model. That model's quality is untested. */
export interface SubagentCost {
  readonly client: string;
  readonly usd: number;
  /** Of the client's bill. */
  readonly sharePct: number;
  readonly cheaper: Cheaper | null;
}

/** After against before, in percent. */
export interface Effect {
  /** Null where the two sides have nothing to compare. */
  readonly pct: number | null;
  /** Holds 95%, with a session as the unit. */
  readonly rangePct: readonly [low: number, high: number] | null;
  readonly verdict: "lower" | "higher" | "unclear";
  /**
   * Where a change that counts is still possible: about how many more sessions after it would show one of `pct`
   * percent. Null where none would, as those before it are too few or too varied.
   */
  readonly needs?: { readonly moreSessions: number | null; readonly pct: number };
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
  /** A local date, with any time of day. Null with `versus`. */
  readonly changedOn: string | null;
  readonly before: Side;
  readonly after: Side;
  /** Of `taskCost`. `no change` is a range that holds zero, and lies within 10% of it. */
  readonly answer: "lower" | "higher" | "no change" | "too early";
  /** `usdPerRequest` times `requestsPerTask`. Every effect prices both sides at the same rates. */
  readonly taskCost: Effect;
  /** Like for like: the same model, at the same depth in a session. */
  readonly usdPerRequest: Effect;
  readonly requestsPerTask: Effect;
  readonly usdPerTask: Effect;
  readonly sessionsPerWeek: number;
  /** What the logs show outright, as sentences. The first `settingsShown` of them are of settings. */
  readonly observed: readonly string[];
  readonly settingsShown: number;
  /** The input of the largest request on each side. */
  readonly largestRequests: readonly [before: number, after: number];
}

/** What an add-on would have done to the logs. */
export interface AddOnResult {
  readonly name: string;
  /** What the results of its tools cost; null for a proxy that names none, or where no log has a price. */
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
    | "no price"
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
