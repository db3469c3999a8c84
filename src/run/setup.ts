import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { PricesSource } from "../accounting/prices/prices-source.ts";
import { resolvePrices } from "../accounting/prices/resolve.ts";
import { isMaker } from "../backends/providers.ts";
import {
  DEFAULT_AGENT_STRATEGIES,
  DEFAULT_PRICES,
  DEFAULT_RESULTS_DIR,
  DEFAULT_STRATEGIES,
} from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { OWN_PRICE, type PriceCard } from "../core/price-card.ts";
import { shownPlace, withoutCredentials } from "../core/url.ts";
import { loadStrategy } from "../gateway/load-strategy.ts";
import type { Header, Plan, Settings } from "../journal/events.ts";
import { findRun, newestRun } from "../journal/folders.ts";
import { readJournal } from "../journal/read.ts";
import { countedTrials, lastBackend, type RunRecord } from "../journal/record.ts";
import { DEFAULT_SCENARIO } from "../scenarios/built-in.ts";
import { loadScenario } from "../scenarios/load.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { singleTechniques } from "../strategies/ablation.ts";
import { createPart, isModulePath, ONE_SHOT, parseRecipe } from "../strategies/recipe.ts";
import type { Strategy } from "../strategies/types.ts";
import { type AddOns, prepareAddOns } from "./add-ons.ts";
import { costingOf } from "./costing.ts";
import type { RunOptions } from "./options.ts";
import { makerBackend, pricesOfRun, requireCapped, type Tariffs } from "./paying.ts";
import { type Programs, preparePrograms } from "./programs.ts";
import { requireReplayable } from "./replay.ts";
import { requireResumable } from "./resume.ts";
import { planOf, requireSameSettings, requireUnchanged, settingsOf, trialNumbersOf } from "./settings.ts";

/** Everything that a run needs, checked before the first call. */
export interface Setup {
  readonly resultsDir: string;
  readonly scenario: Scenario;
  readonly scenarioSource: string;
  readonly strategies: readonly Strategy[];
  readonly programs: Programs;
  readonly addOns: AddOns;
  readonly ablation: boolean;
  /** What the paths of the scenario and the strategies are relative to. */
  readonly folder: string;
  readonly settings: Settings;
  readonly prices: readonly PriceCard[];
  /** What `--prices` named. */
  readonly pricesSource?: PricesSource | undefined;
  /** In a run that is billed: the rates of its models. */
  readonly tariffs: Tariffs | undefined;
  /** No flag chose the prices, so those of the model that runs take their place. */
  readonly pricesFollowModel: boolean;
  readonly requested: Header["requested"];
  readonly plan: Plan;
  readonly trialNumbers: readonly number[];
  readonly resumed: RunRecord | undefined;
  readonly replayed: RunRecord | undefined;
  /** For a sweep: the folder of its offline round. */
  readonly screenFolder?: string;
}

/** A run can be killed before it has saved anything. The same command then starts it, if it says what to run on. */
function runToResume(resultsDir: string, { provider }: RunOptions): RunRecord | undefined {
  const folder = newestRun(resultsDir);
  if (folder) return readJournal(folder);
  if (provider !== undefined) return undefined;
  throw new InputError(
    `There is no run in ${resultsDir} to resume. Check --results-dir, or start one without --resume.`,
  );
}

/** Where a saved run's paths were typed, unless the results have moved away from there. */
function folderOf(saved: RunRecord | undefined): string {
  if (saved?.header.folder === undefined) return ".";
  const { scenario, strategies, requested, folder } = saved.header;
  const original = resolve(saved.folder, folder);
  const paths = [
    scenario.source,
    requested.from ?? [],
    strategies.flatMap(({ name, agent, addOn }) => [name, agent, addOn?.source ?? name]),
  ].flat();
  return paths.some((path) => existsSync(resolve(original, path))) ? relative(".", original) || "." : ".";
}

function runToReplay(provider: string, from: string | undefined): RunRecord | undefined {
  if (provider === "replay" && from !== undefined) return readJournal(findRun(from));
  if (provider === "replay")
    throw new InputError("--provider replay needs --from DIR, the saved run to answer from.");
  if (from !== undefined)
    throw new InputError("--from works only with --provider replay. Add that, or drop --from.");
  return undefined;
}

function ablationOf(
  given: readonly string[] | undefined,
  defaults: readonly string[],
  settings: Settings,
): string[] {
  const [baseline, target, ...extra] =
    given?.length === 1 ? [defaults[0], ...given] : (given ?? defaults.slice(0, 2));
  if (
    !baseline ||
    !target ||
    baseline === target ||
    extra.length > 0 ||
    [baseline, target].some(isModulePath)
  ) {
    throw new InputError(
      "--ablate takes two different presets or recipes: the baseline, then the one to take apart.",
    );
  }
  const singles = singleTechniques(
    parseRecipe(baseline, settings),
    parseRecipe(target, settings),
    settings.agent,
  );
  return [baseline, ...singles, target];
}

function strategyNames(
  options: RunOptions,
  scenario: Scenario,
  settings: Settings,
  saved?: RunRecord,
): readonly string[] {
  const isOneShot = createPart("agent", settings.agent ?? ONE_SHOT) === ONE_SHOT;
  const defaults = isOneShot ? (scenario.strategies ?? DEFAULT_STRATEGIES) : DEFAULT_AGENT_STRATEGIES;
  const savedNames = saved?.header.strategies.map(({ name }) => name);
  const names =
    options.ablate && (options.strategy || !saved)
      ? ablationOf(options.strategy, defaults, settings)
      : (options.strategy ?? savedNames ?? defaults);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new InputError(`The strategy "${repeated}" is given twice. Give each --strategy once.`);
  return names;
}

export async function prepareRun(options: RunOptions): Promise<Setup> {
  const resultsDir = options.resultsDir ?? DEFAULT_RESULTS_DIR;
  const resumed = options.resume ? runToResume(resultsDir, options) : undefined;
  const earlier = resumed?.header.requested;
  const provider = options.provider ?? earlier?.provider ?? "auto";
  const earlierFrom = earlier?.from && resolve(folderOf(resumed), earlier.from);
  const replayed = runToReplay(provider, earlierFrom ?? options.from);
  const saved = resumed ?? replayed;
  if (replayed) {
    // The replies were sampled under these, so a report under others would misdescribe them.
    const sampling = [
      "temperature",
      "seed",
      "maxOutputTokens",
      "helperModel",
      "agent",
      "maxRequests",
      "perturb",
    ] as const;
    requireSameSettings(options, replayed.header.settings, sampling, "replay");
    const { model, contextWindow } = lastBackend(replayed);
    requireUnchanged("--model", options.model, model, "replay");
    if (options.contextWindow !== replayed.header.settings.contextWindow) {
      requireUnchanged("--context-window", options.contextWindow, contextWindow, "replay");
    }
  }

  const folder = folderOf(saved);
  const scenarioSource = options.scenario ?? saved?.header.scenario.source ?? DEFAULT_SCENARIO;
  const scenario = loadScenario(scenarioSource, {
    folder: options.scenario ? "." : folder,
    resultsDir,
    savedRepoHash: saved?.header.scenario.repoHash,
  });
  // The logs grow, so a resumed run keeps what it drew from them.
  const { settings, prices, pricesSource, likeUnpriced } = await costingOf(
    resumed ? { ...options, like: undefined } : options,
    settingsOf(options, saved?.header.settings),
    scenario.steps.length,
  );
  // The tools on offer are part of every prompt, so a saved run keeps those that it had.
  if (!saved && options.allowCommands && scenario.testCommand) settings.offersTests = true;
  if (!saved && isMaker(provider) && options.maxOutputTokens)
    settings.programOutputTokens = options.maxOutputTokens;
  const strategies = await Promise.all(
    strategyNames(options, scenario, settings, saved).map((name) =>
      loadStrategy(name, settings, options.strategy ? "." : folder),
    ),
  );

  const recordedTrials =
    replayed && options.trials === undefined ? countedTrials(replayed).map(({ trial }) => trial) : [];
  const replayPlan = replayed && {
    ...replayed.plan,
    trials: recordedTrials.at(-1) ?? 1,
    maxTokens: undefined,
    maxUsd: undefined,
  };
  const plan = planOf(options, resumed?.plan ?? replayPlan);
  const asked: Omit<Setup, "programs" | "addOns" | "tariffs" | "pricesFollowModel"> = {
    resultsDir,
    scenario,
    scenarioSource,
    strategies,
    ablation: options.ablate ?? (options.strategy === undefined && saved?.header.ablation === true),
    folder,
    settings,
    prices: prices ?? saved?.header.prices ?? (await resolvePrices(DEFAULT_PRICES)),
    pricesSource,
    requested: {
      provider,
      model: options.model ?? earlier?.model,
      baseUrl: options.baseUrl ? withoutCredentials(options.baseUrl) : earlier?.baseUrl,
      apiKeyEnv: options.apiKeyEnv ?? earlier?.apiKeyEnv,
      from: replayed?.folder,
      like: options.like ?? saved?.header.requested.like,
      likeUnpriced: prices || likeUnpriced ? likeUnpriced : saved?.header.requested.likeUnpriced,
      pricesFile: options.prices ? shownPlace(options.prices) : saved?.header.requested.pricesFile,
      allowCommands: options.allowCommands ?? earlier?.allowCommands ?? false,
    },
    plan,
    trialNumbers: trialNumbersOf(plan).filter(
      (trial) => recordedTrials.length === 0 || recordedTrials.includes(trial),
    ),
    resumed,
    replayed,
  };
  const tariffs = await requireCapped(asked);
  const known = makerBackend(asked);
  const ofRun = tariffs && known && pricesOfRun(asked, known, tariffs);
  const pricesFollowModel = tariffs !== undefined && !options.price;
  const followed = pricesFollowModel ? (resumed?.header.prices ?? ofRun) : undefined;
  const setup = { ...asked, tariffs, pricesFollowModel, prices: followed ?? asked.prices };
  if (resumed) requireResumable(resumed, options, setup);
  if (replayed) requireReplayable(replayed, scenario, strategies);
  return {
    ...setup,
    addOns: await prepareAddOns(setup, options.strategy ? "." : folder),
    programs: await preparePrograms(
      {
        ...setup,
        ownModels: setup.prices[0]?.name === OWN_PRICE && !setup.prices[0].followsRun,
        makerModel: known?.model,
      },
      options.agent || options.strategy ? "." : folder,
    ),
  };
}
