import { InputError, StoppedError } from "../core/errors.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Plan } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";
import { runArm } from "./arm.ts";
import type { RunContext } from "./context.ts";
import { isBuiltIn } from "./open-agent.ts";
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

  if (
    wanted.scenario.stepsHash !== header.scenario.stepsHash ||
    wanted.scenario.repoHash !== header.scenario.repoHash
  ) {
    throw new InputError(
      `Cannot resume: the scenario or its repo has changed since the run of "${header.scenario.name}" began, or this release reads it otherwise. ` +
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

/**
 * Plays the built-in agents against the saved calls, with no backend and nothing written. The gateway throws at the
 * first prompt that would now be built otherwise.
 */
export async function requireSamePrompts(
  { attempts }: RunRecord,
  shared: Omit<RunContext, "responder" | "append" | "notify">,
): Promise<void> {
  const stop = (): never => {
    throw new StoppedError("The saved calls end here.");
  };
  for (const attempt of attempts) {
    const context = {
      ...shared,
      responder: { backend: attempt.backend, respond: stop },
      append: stop,
      notify() {},
    };
    for (const strategy of shared.strategies.filter(isBuiltIn)) {
      await runArm(context, attempt, strategy).catch((error) => {
        if (!(error instanceof StoppedError)) throw error;
      });
    }
  }
}
