import { isDeepStrictEqual } from "node:util";
import { DEFAULT_MAX_TRIALS, DEFAULT_PERTURBED_TRIALS, DEFAULT_SETTINGS } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import type { Plan, Settings } from "../journal/events.ts";
import { flagOf, type RunOptions } from "./options.ts";

const SETTING_OF_OPTION = {
  encoding: "encoding",
  temperature: "temperature",
  seed: "seed",
  maxOutputTokens: "maxOutputTokens",
  contextWindow: "contextWindow",
  summaryThreshold: "summaryThreshold",
  cacheMinPrefix: "cacheMinPrefix",
  thinkTime: "thinkTimeSeconds",
  helperModel: "helperModel",
  margin: "margin",
  alpha: "alpha",
  agent: "agent",
  maxRequests: "maxRequests",
  perturb: "perturb",
} as const satisfies Partial<Record<keyof RunOptions, keyof Settings>>;

type SettingOption = keyof typeof SETTING_OF_OPTION;

export const SETTING_OPTIONS = Object.keys(SETTING_OF_OPTION) as SettingOption[];

export function settingsOf(options: RunOptions, base: Settings = DEFAULT_SETTINGS): Settings {
  const given = SETTING_OPTIONS.filter((option) => options[option] !== undefined);
  return {
    ...base,
    ...Object.fromEntries(given.map((option) => [SETTING_OF_OPTION[option], options[option]])),
  };
}

/** Throws if a value was given and differs from the saved run's. */
export function requireUnchanged(
  flag: string,
  given: unknown,
  saved: unknown,
  action: "resume" | "replay",
): void {
  if (given === undefined || isDeepStrictEqual(given, saved)) return;
  throw new InputError(
    `Cannot ${action}: ${flag} has changed, from ${JSON.stringify(saved) ?? "none"} to ${JSON.stringify(given)}. ` +
      "Leave the flag out, or start a new run.",
  );
}

export function requireSameSettings(
  options: RunOptions,
  saved: Settings,
  which: readonly SettingOption[],
  action: "resume" | "replay",
): void {
  for (const option of which)
    requireUnchanged(flagOf(option), options[option], saved[SETTING_OF_OPTION[option]], action);
}

export function planOf(options: RunOptions, base?: Plan): Plan {
  const plan: Plan = {
    type: "plan",
    trials: options.trials ?? base?.trials ?? (options.perturb ? DEFAULT_PERTURBED_TRIALS : 1),
    maxTrials: options.maxTrials ?? base?.maxTrials ?? DEFAULT_MAX_TRIALS,
    maxTokens: options.maxTokens ?? base?.maxTokens,
    maxUsd: options.maxUsd ?? base?.maxUsd,
    shard: options.shard ?? base?.shard,
    allowNetwork: (options.allowNetwork ?? base?.allowNetwork) || undefined,
  };
  if (plan.trials === "auto" && plan.shard) {
    throw new InputError(
      "--shard needs a number of --trials: one shard cannot tell when the whole run's verdict is clear.",
    );
  }
  if (options.perturb && plan.trials === 1)
    throw new InputError(
      "--perturb compares later trials with the first, which it leaves as it is. Give --trials 2 or more.",
    );
  return plan;
}

export const lastTrialOf = ({ trials, maxTrials }: Plan): number => (trials === "auto" ? maxTrials : trials);

/** Shards take turns, so that extending a run keeps each trial on its shard. */
export function trialNumbersOf(plan: Plan): number[] {
  const { index, count } = plan.shard ?? { index: 1, count: 1 };
  return Array.from({ length: lastTrialOf(plan) }, (_, before) => before + 1).filter(
    (trial) => (trial - index) % count === 0,
  );
}
