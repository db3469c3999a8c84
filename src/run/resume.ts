import { InputError } from "../core/errors.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Plan } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { hasRepoOf } from "../scenarios/load.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";
import type { RunOptions } from "./options.ts";
import { lastTrialOf, requireSameSettings, requireUnchanged, SETTING_OPTIONS } from "./settings.ts";

interface Wanted {
  readonly scenario: Scenario;
  readonly strategies: readonly Strategy[];
  readonly prices: readonly PriceCard[];
  readonly plan: Plan;
}

const namesOf = (items: readonly { readonly name: string }[]): string[] => items.map(({ name }) => name);

/** Evidence gathered under different conditions must not be pooled. */
export function requireResumable(saved: RunRecord, options: RunOptions, wanted: Wanted): void {
  const { header } = saved;
  requireSameSettings(options, header.settings, SETTING_OPTIONS, "resume");
  requireUnchanged("--shard", options.shard, saved.plan.shard, "resume");
  requireUnchanged("--strategy", namesOf(wanted.strategies), namesOf(header.strategies), "resume");
  requireUnchanged("--price", namesOf(wanted.prices), namesOf(header.prices), "resume");
  const { model, provider } = header.firstBackend;
  if (options.model !== header.requested.model) requireUnchanged("--model", options.model, model, "resume");
  const chain = options.provider?.split(",").map((name) => name.trim());
  if (options.provider !== header.requested.provider && !chain?.includes(provider)) {
    requireUnchanged("--provider", options.provider, provider, "resume");
  }

  if (wanted.scenario.stepsHash !== header.scenario.stepsHash || !hasRepoOf(header, wanted.scenario)) {
    throw new InputError(
      `Cannot resume: the scenario or its repo has changed since the run of "${header.scenario.name}" began. ` +
        "Restore it, or start a new run.",
    );
  }
  // A module that failed may be mended. The run then proves that it still builds every recorded prompt.
  const changed = wanted.strategies.find(({ recipe }, index) => recipe !== header.strategies[index]?.recipe);
  if (changed && !saved.strategyFailed) {
    throw new InputError(
      `Cannot resume: the strategy ${changed.name} has changed. Restore it, or start a new run.`,
    );
  }
  const begun = saved.attempts.reduce((last, { trial }) => Math.max(last, trial), 0);
  if (lastTrialOf(wanted.plan) < begun) {
    throw new InputError(
      `Cannot resume with fewer trials than the ${begun} that the run has begun. Give at least that many.`,
    );
  }
}
