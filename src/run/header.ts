import { isDeepStrictEqual } from "node:util";
import { type BackendFacts, type Header, JOURNAL_VERSION } from "../journal/events.ts";
import { newRunId, portablePath, runFolder } from "../journal/folders.ts";
import { hasRepoOf } from "../scenarios/load.ts";
import { isAgentFilePath } from "../strategies/agent-names.ts";
import { isModulePath } from "../strategies/recipe.ts";
import type { Setup } from "./setup.ts";

/**
 * Whether this run continues or replays one of version 1 with nothing changed that shapes a prompt. Any prompt that
 * then differs does so because edits or selection have been corrected since.
 */
export function keepsRecordedPrompts({
  resumed,
  replayed,
  scenario,
  strategies,
  settings,
  prices,
}: Setup): boolean {
  const saved = resumed ?? replayed;
  if (saved?.header.promptsVersion !== 1 || saved.strategyFailed) return false;
  const { header } = saved;
  return (
    strategies.every(({ name, recipe }) =>
      header.strategies.some((old) => old.name === name && old.recipe === recipe),
    ) &&
    hasRepoOf(header, scenario) &&
    isDeepStrictEqual(
      [scenario.stepsHash, settings, prices[0]?.name],
      [header.scenario.stepsHash, header.settings, header.prices[0]?.name],
    )
  );
}

function addOnFacts(
  source: string | undefined,
  { addOns, replayed }: Setup,
): Header["strategies"][number]["addOn"] {
  if (source === undefined) return undefined;
  const hash = addOns.get(source)?.hash;
  return hash
    ? { source, hash }
    : replayed?.header.strategies.find(({ addOn }) => addOn?.source === source)?.addOn;
}

export function newHeader(setup: Setup, firstBackend: BackendFacts): Header {
  const { scenario, strategies, requested } = setup;
  const startedAt = new Date();
  const id = newRunId(startedAt);
  const hasPaths =
    !scenario.builtIn ||
    requested.from !== undefined ||
    strategies.some(
      ({ name, agent, addOn = "" }) => isModulePath(name) || [agent, addOn].some(isAgentFilePath),
    );
  const fromRun = (path: string): string => portablePath(runFolder(setup.resultsDir, id), path);
  return {
    type: "run",
    version: JOURNAL_VERSION,
    promptsVersion: keepsRecordedPrompts(setup) ? 1 : undefined,
    id,
    startedAt: startedAt.toISOString(),
    scenario: {
      name: scenario.name,
      source: setup.scenarioSource,
      stepsHash: scenario.stepsHash,
      repoHash: scenario.repoHash,
      stepIds: scenario.steps.map((step) => step.id),
      hasSmoke: scenario.smoke !== undefined,
      rules: scenario.rules,
      test: scenario.testCommand && [...scenario.testCommand],
    },
    strategies: strategies.map(({ name, recipe, agent, addOn }) => ({
      name,
      recipe,
      agent,
      program:
        setup.programs.get(agent)?.facts ??
        setup.replayed?.header.strategies.find((old) => old.agent === agent)?.program,
      addOn: addOnFacts(addOn, setup),
    })),
    ablation: setup.ablation,
    folder: hasPaths ? fromRun(setup.folder) : undefined,
    screen: setup.screenFolder && fromRun(setup.screenFolder),
    settings: setup.settings,
    prices: [...setup.prices],
    requested,
    firstBackend,
  };
}
