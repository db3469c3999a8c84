import type { PriceCard } from "../../core/price-card.ts";
import type { Rules } from "../../core/rules.ts";
import type { Settings } from "../../journal/events.ts";
import type { Usage } from "../prices/charge.ts";
import type { Verdict } from "../statistics/verdict.ts";

/** A 95% interval, or null where the trials cannot give one. */
export type Interval = readonly [low: number, high: number] | null;

export interface TokenCounts {
  /** Counted locally, over every answered request, helper calls included. */
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cacheEligibleTokens: number;
  readonly cacheQualifiedTokens: number;
  readonly calls: number;
  readonly helperCalls: number;
  /** The helper calls' part of the input and output tokens. */
  readonly helperTokens: number;
  /** Tool results that mostly repeat one that the arm had been given, and that its strategy had dropped. */
  readonly rereads: number;
  readonly largestRequestTokens: number;
  /** The provider's own count, or null unless it gave one for every request. */
  readonly providerInputTokens: number | null;
}

/** Why a step failed. Only `wrong` is the model's own mistake. */
export type Cause = "overflow" | "cut-off" | "context" | "unreadable" | "earlier-step" | "other" | "wrong";

export interface StepResult extends TokenCounts {
  readonly trial: number;
  readonly id: string;
  readonly passed: boolean;
  readonly reason?: string;
  readonly cause?: Cause;
  readonly overflow: boolean;
  /** Whether the step's `needs` reached the model; null if it has none, or was never answered. */
  readonly needsMet: boolean | null;
  readonly missingNeeds: readonly string[];
  /** No strategy could have sent the missing needs, as when the step that should have made them failed. */
  readonly needsUnmeetable: boolean;
  readonly filesSent: readonly string[];
  readonly toolCalls: number;
  /** The agent was stopped at `--max-requests`, and the step graded as it stood. */
  readonly hitRequestLimit: boolean;
  /** The names of the scenario's rules that the agent broke. */
  readonly broke: readonly string[];
  /** The tools that it called again and again with the same arguments, changing nothing in between. */
  readonly loopedOn: readonly string[];
  /** A missing need was in the arm's files, so the strategy could have sent it. */
  readonly lackedFiles: boolean;
  /** The earlier steps whose failure is why this one failed. */
  readonly blockedBy: readonly string[];
  /** The step in which the arm had been given a missing need, which it then dropped. */
  readonly firstHeldIn?: string;
  readonly rereadFiles: readonly Reread[];
}

export interface Reread {
  readonly file: string;
  /** A step's id. */
  readonly firstReadIn: string;
  /** At the primary price: its share of the request that brought it back. */
  readonly usd: number;
  /** The baseline read the same in that step, so the strategy is not the cause. */
  readonly alsoInBaseline: boolean;
}

/**
 * An arm's dollars are not what the provider would bill if a model has no price, or a request does not fit its context
 * window. With `breakpoints` they are, and are those with no cache, which needs marks that the program does not send.
 */
export type PriceProblem = "unpriced" | "window" | "breakpoints";

/** Projected dollars at one price. */
export interface Cost {
  readonly model: string;
  readonly noCacheUsd: number;
  readonly withCacheUsd: number;
  readonly cacheReadTokens: number;
  readonly problem: PriceProblem | null;
  /** For `own`: the models that the arm is priced as. */
  readonly models?: readonly string[];
  /** With cache; null where no step passed. */
  readonly perPassedStepUsd: number | null;
  /** Adds up to `withCacheUsd`. */
  readonly breakdown: {
    readonly freshUsd: number;
    readonly cacheWriteUsd: number;
    readonly cacheReadUsd: number;
    readonly outputUsd: number;
    readonly helperUsd: number;
  };
}

/** The provider's own counts, and those at the rates of the model that ran. Input includes the cache's tokens. */
export interface BilledUsage extends Usage {
  readonly usd: number;
}

export interface TrialResult {
  readonly trial: number;
  readonly stepsPassed: number;
  readonly smokePassed: boolean | null;
  readonly smokeReason?: string;
  readonly calls: number;
  readonly toolCalls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly filesSent: number;
  /** In the order of `Results.prices`. */
  readonly costs: readonly Pick<Cost, "model" | "noCacheUsd" | "withCacheUsd">[];
}

/** One strategy. Its figures are means over the complete trials. */
export interface Variant extends TokenCounts {
  readonly name: string;
  readonly recipe: string;
  readonly agent: string;
  /** Where the arm names its own. */
  readonly model?: string | undefined;
  /** For an outside program, where it says. */
  readonly agentVersion?: string;
  readonly firstRequestTokens: number;
  /** Some request lacked what an earlier one had held, or a tool had given. */
  readonly dropsContext: boolean;
  /** The history parts of its recipe that never changed a request. */
  readonly idleParts: readonly string[];
  /** The characters in the longest result that it sent, by the name of the tool. */
  readonly longestResults: Readonly<Record<string, number>>;
  /** By the name of the tool. */
  readonly toolCalls: Readonly<Record<string, number>>;
  /** Offered, and called in no trial. */
  readonly unusedTools: readonly string[];
  /** Passed in some trials and failed in others. */
  readonly flippedSteps: readonly string[];
  readonly totalTokens: number;
  /** Some output was counted locally, as the provider gave no count. */
  readonly outputCountedLocally: boolean;
  readonly stepsPassed: number;
  readonly stepsTotal: number;
  /** From 0 to 1. */
  readonly passRate: number;
  readonly passRateInterval: Interval;
  readonly smokePassed: boolean | null;
  readonly passed: boolean;
  readonly costs: readonly Cost[];
  /** Null on a free backend, and where the provider did not count every reply. */
  readonly billed: BilledUsage | null;
  readonly trials: readonly TrialResult[];
  readonly steps: readonly StepResult[];
}

export interface CostSaving {
  readonly model: string;
  readonly costNoCachePct: number;
  readonly costWithCachePct: number;
  readonly costNoCacheInterval: Interval;
  readonly costWithCacheInterval: Interval;
}

/** A variant against the baseline, in percent. Negative means more expensive. */
export interface Saving extends Omit<CostSaving, "model"> {
  readonly variant: string;
  readonly baseline: string;
  readonly inputPct: number;
  readonly outputPct: number;
  readonly totalPct: number;
  readonly inputInterval: Interval;
  readonly totalInterval: Interval;
  /** By the provider's own counts, in dollars and in all tokens. Null unless both arms have `billed`. */
  readonly billed: {
    readonly usdPct: number;
    readonly usdInterval: Interval;
    readonly totalPct: number;
  } | null;
  /** Every price; the saving's own cost fields are the primary one's. */
  readonly byPrice: readonly CostSaving[];
  /** The steps that the figures cover, as a mean over trials: those before the first overflow in either arm. */
  readonly stepsCompared: number;
  /** Observed: the baseline passed something, nothing overflowed, and steps and smoke are no worse. */
  readonly parity: boolean;
  readonly parityNote: string | null;
  /** It lost a step that the baseline passed (over several trials: on average, or again and again), or the smoke test. */
  readonly didWorse: boolean;
  /** A few words that must stand beside the saving, such as "failed more steps". Null where it is clean. */
  readonly mark: string | null;
  readonly verdict: Verdict;
  readonly verdictReason: string;
  /** Steps that the variant failed in most of the trials in which the baseline passed them. */
  readonly keepsLosing: readonly { readonly id: string; readonly lost: number; readonly of: number }[];
}

/** The names in `Recommended`, alone. */
export interface Cheapest {
  readonly model: string;
  readonly variant: string | null;
  /** The same, if it is the baseline or at parity with it. */
  readonly atParity: string | null;
}

/** The answer at one price. */
export interface Recommended {
  readonly model: string;
  /** Null where every arm is ruled out. */
  readonly variant: string | null;
  /** A model ran. If not, the variant is only the cheapest, and its quality is not known. */
  readonly tested: boolean;
  /** `why`, the `caveats`, and after several trials the verdict. */
  readonly reason: string;
  readonly why: string;
  readonly caveats: readonly string[];
  /** As billed, or else projected with cache, over all steps. Null for the baseline, and where that overflowed or passed nothing. */
  readonly savingPct: number | null;
  /** What to paste to run it. */
  readonly flags: string | null;
}

export interface Results {
  readonly schemaVersion: 1;
  readonly run: {
    readonly id: string;
    readonly startedAt: string;
    readonly scenario: string;
    readonly stepIds: readonly string[];
    readonly provider: string;
    readonly model: string;
    readonly helperModel: string;
    readonly contextWindow: number | null;
    readonly encoding: string;
    readonly measuresModel: boolean;
    readonly complete: boolean;
    /** Complete trials, all on one model: the only ones in the figures. */
    readonly trials: number;
    /** Trials that were begun and are not in the figures. */
    readonly lostTrials: number;
    /** Every answered call in the journal, lost trials included. */
    readonly callsMade: number;
    readonly tokensUsed: number;
    /** Every billed call, those of unfinished trials too, and a lost reply at its worst case. Null on a free backend. */
    readonly spentUsd: number | null;
    readonly maxUsd: number | null;
    readonly ablation: boolean;
    /** The last round of a sweep, which advises only what a model's trials have shown to be as correct. */
    readonly sweep?: true;
    readonly settings: Settings;
    /** What `broke` was judged by. */
    readonly rules?: Rules;
    /** Repeats the run. */
    readonly command: string;
  };
  readonly prices: readonly PriceCard[];
  /** The baseline comes first. Empty until a trial is complete. */
  readonly variants: readonly Variant[];
  readonly savings: readonly Saving[];
  readonly cheapest: readonly Cheapest[];
  readonly recommendation: readonly Recommended[];
  /** The recommendation, in a sentence or two. */
  readonly conclusion: string;
  /** What a reader must know to read the figures rightly. */
  readonly notes: readonly string[];
  /** The notes that must not be missed. */
  readonly warnings: readonly string[];
}
